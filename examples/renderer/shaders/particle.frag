#version 450

layout(location = 0) in vec2 offset;
layout(location = 1) flat in vec3 radiance;
layout(location = 0) out vec4 color;

void main() {
    float falloff = 1.0 - dot(offset, offset);
    if (falloff <= 0.0) {
        discard;
    }
    color = vec4(radiance * falloff * falloff, 0.0);
}
