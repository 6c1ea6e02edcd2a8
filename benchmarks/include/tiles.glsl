#ifndef TILES_GLSL
#define TILES_GLSL
#include "math.glsl"

shared float tile[64];

float tile_luminance(vec3 color) {
    uint lane = gl_LocalInvocationIndex;
    barrier();
    tile[lane] = luminance(color);
    for (uint stride = 32u; stride > 0u; stride >>= 1) {
        barrier();
        if (lane < stride) tile[lane] += tile[lane + stride];
    }
    barrier();
    return tile[0] / 64.0;
}
#endif
