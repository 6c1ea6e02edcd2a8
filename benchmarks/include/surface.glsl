#ifndef SURFACE_GLSL
#define SURFACE_GLSL
#include "camera.glsl"

vec3 perturbed(vec3 normal, vec3 position, vec2 uv, vec3 texel) {
    vec3 a = cross(dFdy(position), normal), b = cross(normal, dFdx(position));
    vec3 tangent = a * dFdx(uv).x + b * dFdy(uv).x, bitangent = a * dFdx(uv).y + b * dFdy(uv).y;
    return normalize(mat3(normalize(tangent), normalize(bitangent), normal) * (texel * 2.0 - 1.0));
}

vec2 parallax(sampler2D heights, vec2 uv, vec3 position, float scale) {
    vec2 stride = normalize(camera.eye - position).xy * scale / 16.0;
    for (float depth = 0.0; depth < 1.0; depth += 1.0 / 16.0) {
        if (textureLod(heights, uv, 0.0).r <= depth) break;
        uv -= stride;
    }
    return uv;
}
#endif
