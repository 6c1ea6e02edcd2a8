#ifndef SHADOWS_GLSL
#define SHADOWS_GLSL

#include "frame.glsl"

layout(set = 0, binding = 2) uniform texture2D shadow_map;
layout(set = 0, binding = 3) uniform samplerShadow shadow_sampler;

// From 0 in full shadow to 1.
float sun_visibility(vec3 position, vec3 normal) {
    // Stepping off the surface keeps it from shadowing itself.
    vec3 clip = (frame.world_to_shadow * vec4(position + 0.03 * normal, 1.0)).xyz;
    if (any(greaterThan(abs(clip), vec3(1.0)))) {
        return 1.0;
    }
    vec2 texel = 1.0 / vec2(textureSize(sampler2DShadow(shadow_map, shadow_sampler), 0));
    float lit = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec2 uv = clip.xy * 0.5 + 0.5 + vec2(x, y) * texel;
            lit += texture(sampler2DShadow(shadow_map, shadow_sampler), vec3(uv, clip.z - 0.0004));
        }
    }
    return lit / 9.0;
}

#endif
