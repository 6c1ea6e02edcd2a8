#version 330
struct Joint { mat3x2 bend; bool is_stiff; float reach; };
in vec3 position;
in vec2 coordinate;
uniform float scale;
uniform Joint joints[2];
uniform mat4 transform;
layout(std140) uniform Camera { vec3 eye; float zoom; mat3 lens; };
out vec2 uv;
void main() {
    uv = coordinate * scale + (lens * eye).xy * zoom;
    for (int i = 0; i < 2; i++) {
        uv += joints[i].is_stiff ? vec2(joints[i].reach) : joints[i].bend * position;
    }
    gl_Position = transform * vec4(position, 1.0);
}
