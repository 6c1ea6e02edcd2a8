#include "pixel.glsl"
layout(location = 1) out vec4 wrapped;
layout(binding = 0) uniform Counts { uint count; uvec2 pair; };

void main() {
    uint n = uint(gl_FragCoord.x) + count, w = uint(N);
    color = vec4(n / pair.x, n % 3u, n >> 1, min(n, pair.y));
    // A negative number is a very large one here.
    wrapped = vec4(w < 9u, min(w, 20u), w % 8u, float(w) > 1e9);
    for (uint i = 3u; i > 0u; i--) { color.x += float(i); }
}
