#version 450
struct Cell { vec2 corners[2][3]; };
layout(binding = 0) uniform Grid { float heights[2][3]; layout(row_major) mat2x3 turns[2][2]; Cell cell; };
layout(push_constant) uniform Pushed { vec2 steps[2][2]; };
const int TABLE[2][2][2] = {{{1, 2}, {3, 4}}, {{0, 0}, {7, 8}}};
float kept[2][2] = {{0.5, 1.5}, {2.5, 3.5}};
layout(location = 0) flat in int n;
layout(location = 0) out vec4 color;

float[2][3] doubled(const float given[2][3]) {
    float result[2][3] = given;
    for (int i = 0; i < 6; i++) result[i / 3][i % 3] *= 2.0;
    return result;
}
void swap(inout float rows[2][3]) { rows = float[2][3](rows[1], rows[0]); }

void main() {
    int i = n & 1;
    float own[2][3] = doubled(heights), row[3] = own[i];
    swap(own);
    kept[i][1] += own[i][2];
    Cell copy = cell;
    color = vec4(row[1] + doubled(own)[1][i], TABLE[i][1][i], copy.corners[i][2] + steps[1][i]);
    color.xyz += turns[i][1][1] * kept[1][1] + kept[0][1];
}
