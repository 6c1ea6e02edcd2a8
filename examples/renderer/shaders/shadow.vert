#version 450
// Depth alone, so the program has no fragment shader.
#include "frame.glsl"
#include "object.glsl"

layout(location = 0) in vec3 position;

void main() {
    gl_Position = frame.world_to_shadow * vertex_to_world() * vec4(position, 1.0);
}
