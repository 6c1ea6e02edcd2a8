#ifndef PARTICLE_GLSL
#define PARTICLE_GLSL

struct Particle {
    vec3 position;
    float age;
    vec3 velocity;
    float lifetime;  // 0 before the first birth
    uint random_state;
};

#endif
