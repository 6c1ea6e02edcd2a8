#version 410
uniform mat3 turn = mat3(1, 2, 3, 4, 5, 6, 7, 8, 9);
uniform float unset;
uniform int level = LEVEL;
uniform vec3 steps[LEVEL] = vec3[](
#if LEVEL == 2
    vec3(-1),
#endif
    vec3(0.1, 0.2, 0.3));
in vec3 position;
void main() { gl_Position = vec4(turn * position + steps[LEVEL - 1] * unset, level); }
