#ifndef LIGHTS_GLSL
#define LIGHTS_GLSL

#include "brdf.glsl"

const int MAX_LIGHTS = 4;

struct PointLight {
    vec3 position;
    float range;
    vec3 color;
};

layout(set = 0, binding = 1) uniform Lights {
    PointLight points[MAX_LIGHTS];
} lights;

vec3 point_lighting(PointLight light, Surface surface, vec3 position) {
    vec3 to_light = light.position - position;
    float distance_squared = dot(to_light, to_light);
    float fade = 1.0 - smoothstep(0.5 * light.range, light.range, sqrt(distance_squared));
    return light.color * fade / (distance_squared + 0.05) * reflected(surface, normalize(to_light));
}

#endif
