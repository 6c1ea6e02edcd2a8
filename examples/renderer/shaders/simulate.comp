#version 450
// Embers that rise in a spiral from a ring. The buffer starts as zeros.
#include "particle.glsl"

layout(local_size_x = 64) in;

layout(set = 0, binding = 0, std430) buffer Particles {
    Particle each[];
} particles;
layout(push_constant) uniform Emitter {
    vec3 center;
    float radius;
    float time_step;
} emitter;

float random(inout uint state) {
    state = state * 1664525u + 1013904223u;
    uint mixed = (state ^ state >> 15) * 2654435761u;
    return float(mixed >> 8) / 16777216.0;
}

Particle born(uint state) {
    float angle = 6.2831853 * random(state);
    vec3 outward = vec3(cos(angle), 0.0, sin(angle));
    vec3 velocity = 0.5 * random(state) * outward;
    velocity.y = 0.2 + 0.7 * random(state);
    float lifetime = 2.0 + 3.0 * random(state);
    return Particle(emitter.center + emitter.radius * outward, 0.0, velocity, lifetime, state);
}

void advance(inout Particle particle, float seconds) {
    vec3 swirl = cross(vec3(0.0, 0.35, 0.0), particle.position - emitter.center);
    particle.velocity += (swirl + vec3(0.0, 0.5, 0.0) - 0.6 * particle.velocity) * seconds;
    particle.position += particle.velocity * seconds;
    particle.age += seconds;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= particles.each.length()) {
        return;
    }
    Particle particle = particles.each[index];
    if (particle.lifetime == 0.0) {
        // Part of the way through its life, so that the first frame looks like any other.
        particle = born(index * 7919u);
        float head_start = particle.lifetime * random(particle.random_state);
        for (int i = 0; i < 16; i++) {
            advance(particle, head_start / 16.0);
        }
    } else if (particle.age >= particle.lifetime) {
        particle = born(particle.random_state);
    }
    advance(particle, emitter.time_step);
    particles.each[index] = particle;
}
