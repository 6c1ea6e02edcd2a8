#include "pixel.glsl"
layout(location = 1) out vec4 bits;
layout(location = 2) out vec4 shifts;
layout(location = 3) out vec4 vectors;

void main() {
    int n = N, m = 37 - 3 * n;
    color = vec4(n / 5, n % 7, abs(n) * sign(m), clamp(n, -9, min(max(m, 0), 20)));
    bits = vec4((n & 7) + 8 * (m & 12), n & m, (n | m) + (n | 5), (n ^ m) + (~n & -4));
    shifts = vec4(n >> 2, m >> (n & 3), m << (n & 3), (1 << (n + 32) % 31) >> 21);
    ivec2 pair = ivec2(n, m);
    vectors = vec4(abs(pair) % ivec2(3, 5), (max(pair, 2) >> 1) ^ pair.yx);
}
