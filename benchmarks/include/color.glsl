#ifndef COLOR_GLSL
#define COLOR_GLSL
#include "math.glsl"

vec3 aces(vec3 x) {
    return clamp(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 0.0, 1.0);
}

vec3 to_srgb(vec3 x) {
    return mix(1.055 * pow(x, vec3(1.0 / 2.4)) - 0.055, x * 12.92, lessThan(x, vec3(0.0031308)));
}

vec3 blend(vec3 base, vec3 layer, int mode) {
    switch (mode) {
    case 0: return base * layer;
    case 1: return 1.0 - (1.0 - base) * (1.0 - layer);
    case 2: return luminance(base) < 0.5 ? 2.0 * base * layer : base + layer;
    default: return layer;
    }
}
#endif
