#version 330
in float weights[2];
in mat2 turn;
in vec2 apple;
flat in int kind;
in vec2 zebra;
out vec4 colour;
void main() {
    colour = vec4(turn * apple, zebra * float(kind)) + weights[0] - 2.0 * weights[1];
}
