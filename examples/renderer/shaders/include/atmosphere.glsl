// An evening sky, which is also the fog's colour and the ambient light.
#ifndef ATMOSPHERE_GLSL
#define ATMOSPHERE_GLSL

#include "frame.glsl"

vec3 sky_color(vec3 direction) {
    const vec3 zenith = vec3(0.025, 0.07, 0.22);
    float sunward = max(dot(direction, frame.to_sun) * 0.5 + 0.5, 0.0);
    vec3 horizon = mix(vec3(0.20, 0.17, 0.30), vec3(0.9, 0.3, 0.1), pow(sunward, 12.0));
    vec3 halo = frame.sun_color * (0.025 * pow(sunward, 120.0) + 0.12 * pow(sunward, 1500.0));
    return mix(zenith, horizon, exp(-7.0 * max(direction.y, 0.0))) + halo;
}

// A rough surface sees a wider cone, so its horizon is softer.
vec3 environment(vec3 direction, float roughness) {
    const vec3 ground = vec3(0.07, 0.05, 0.05);
    float blur = 0.02 + roughness * roughness;
    vec3 sky = sky_color(normalize(direction + vec3(0.0, 0.4 * blur, 0.0)));
    return mix(ground, sky, smoothstep(-blur, blur, direction.y));
}

vec3 fogged(vec3 color, vec3 position) {
    vec3 ray = position - frame.camera_position;
    float thickness = frame.fog_density * length(ray);
    return mix(sky_color(normalize(ray)), color, exp(-thickness * thickness));
}

#endif
