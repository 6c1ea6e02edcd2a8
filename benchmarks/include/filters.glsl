#ifndef FILTERS_GLSL
#define FILTERS_GLSL
#include "color.glsl"

const float GAUSSIAN[4] = float[](0.3829, 0.2417, 0.0606, 0.0060);

vec3 blurred(sampler2D image, vec2 uv, vec2 stride) {
    vec3 sum = vec3(0.0);
    for (int i = -3; i <= 3; ++i) sum += textureLod(image, uv + stride * float(i), 0.0).rgb * GAUSSIAN[abs(i)];
    return sum;
}

vec3 clamped_to_neighbours(sampler2D image, vec2 uv, vec3 history) {
    ivec2 centre = ivec2(uv * vec2(textureSize(image, 0)));
    vec3 low = vec3(1e9), high = vec3(0.0);
    for (int i = 0; i < 9; ++i) {
        vec3 texel = texelFetch(image, centre + ivec2(i % 3 - 1, i / 3 - 1), 0).rgb;
        low = min(low, texel);
        high = max(high, texel);
    }
    return clamp(history, low, high);
}
#endif
