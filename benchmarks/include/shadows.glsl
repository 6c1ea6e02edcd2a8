#ifndef SHADOWS_GLSL
#define SHADOWS_GLSL
#include "camera.glsl"

layout(set = 0, binding = 3) uniform Cascades {
    mat4 matrices[4];
    vec4 splits;
} cascades;
layout(set = 0, binding = 4) uniform sampler2DArrayShadow shadow_map;

float shadow(vec3 position, float bias) {
    int cascade = 0;
    while (cascade < 3 && distance(camera.eye, position) > cascades.splits[cascade]) ++cascade;
    vec4 p = cascades.matrices[cascade] * vec4(position, 1.0);
    vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0).xy);
    float sum = 0.0;
    for (int y = -1; y <= 1; ++y)
        for (int x = -1; x <= 1; ++x)
            sum += texture(shadow_map, vec4(p.xy / p.w + vec2(x, y) * texel, cascade, p.z / p.w - bias));
    return sum / 9.0;
}
#endif
