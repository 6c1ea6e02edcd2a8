#version 450
// A triangle that faces the camera, for each instance.
#include "frame.glsl"
#include "particle.glsl"

layout(set = 1, binding = 0, std430) readonly buffer Particles {
    Particle each[];
} particles;

layout(location = 0) out vec2 offset;
layout(location = 1) flat out vec3 radiance;

void main() {
    const vec2 around_unit_circle[3] = vec2[](vec2(0.0, 2.0), vec2(-1.733, -1.0), vec2(1.733, -1.0));
    Particle particle = particles.each[gl_InstanceIndex];
    float life = min(particle.age / particle.lifetime, 1.0);
    radiance = mix(vec3(8.0, 2.4, 0.4), vec3(5.0, 0.6, 0.1), life) * min(10.0 * life, 1.0 - life);
    offset = around_unit_circle[gl_VertexIndex];
    vec3 position = particle.position + 0.025 * (offset.x * frame.camera_right + offset.y * frame.camera_up);
    gl_Position = frame.world_to_clip * vec4(position, 1.0);
}
