#version 450
// It has the vertex shader's names for other values.
layout(binding = 1) uniform Object { vec4 tint; } object;
layout(location = 0) in Surface { vec4 tint; mat3x2 frame; float ids[2]; } surface;
layout(location = 0) out vec4 color;

void main() {
    color = surface.tint * object.tint + vec4(surface.frame * vec3(1), surface.ids[0], surface.ids[1]);
}
