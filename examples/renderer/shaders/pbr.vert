#version 450
#include "frame.glsl"
#include "object.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 tangent;
layout(location = 3) in vec2 uv;

layout(location = 0) out Varyings {
    vec3 position;
    vec3 normal;
    vec3 tangent;
    vec2 uv;
} world;

void main() {
    mat4 to_world = vertex_to_world();
    world.position = (to_world * vec4(position, 1.0)).xyz;
    world.normal = transpose(inverse(mat3(to_world))) * normal;
    world.tangent = mat3(to_world) * tangent;
    world.uv = uv * object.uv_scale;
    gl_Position = frame.world_to_clip * vec4(world.position, 1.0);
}
