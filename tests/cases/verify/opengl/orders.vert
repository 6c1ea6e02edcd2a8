#version 330
in vec4 tint;
layout(location = 3) in vec3 position;
in mat2 spin;
uniform mat4 transform;
out vec2 zebra;
out float unread;
out vec2 apple;
flat out int kind;
out mat2 turn;
out float weights[2];
void main() {
    zebra = tint.xy;
    unread = 9.0;
    apple = tint.zw;
    kind = tint.x > 0.0 ? 1 : 2;
    turn = spin;
    weights[0] = position.x;
    weights[1] = position.y;
    gl_Position = transform * vec4(position, 1.0);
}
