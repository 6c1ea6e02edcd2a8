#include "pixel.glsl"
layout(constant_id = 0) const int N = 1;
layout(constant_id = 1) const uint U = 9u;
void main() {
    float pair[2] = float[](1.0, float(n));
    float sized[N + 2];
    for (int i = 0; i < N + 2; i++) sized[i] = float(10 * i);
    vec3 v = vec3(n, 5, 6);
    mat2 m = mat2(1, 2, 3, n);
    color = vec4(pair[N], sized[N + 1], 0, 0);
    if (N > 2) color.z = pair[N + 2] + v[N + 4] + m[N * 2][N * 3] + (v * 2.0)[N + 7];
    if (N < 0) color.z = pair[N - 2];
    if (U < 2u) color.w = pair[U];
}
