#version 430
layout(local_size_x = 2) in;
struct Cell { vec2 place; float weights[2]; };
buffer Grid { float total; Cell cells[]; };
uniform Settings { float scales[2]; layout(row_major) mat2 turn; } settings[2];
void main() {
    uint at = gl_LocalInvocationIndex;
    cells[at + 1u].place = settings[0].turn * cells[at + 3u].place * settings[1].scales[1];
    cells[at].weights[1] = total + cells.length();
}
