#version 330
layout(std140) uniform Camera { mat4 view; };
uniform vec2 tiling = vec2(2, 3);
in vec3 position;
in vec2 coordinate;
out vec2 uv;
void main() { uv = coordinate * tiling; gl_Position = view * vec4(position, 1); }
