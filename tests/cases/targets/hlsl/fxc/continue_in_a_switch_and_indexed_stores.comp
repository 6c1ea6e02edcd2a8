#include "include/buffers.glsl"
struct S { int list[4]; };
void main() {
    ivec4 v = ivec4(0); mat2 m = mat2(1); S s = S(int[](1, 2, 3, 4));
    for (int i = 0; i < min(u, 2); i++) {
        switch ((ID + i) % 3) {
        case 0: continue; case 1: v[i] = 1; break;
        default: m[i] = vec2(2); s.list[i] = 7;
        }
    }
    d[ID] = v.x + 10 * int(m[0].x) + 100 * s.list[0];
}
