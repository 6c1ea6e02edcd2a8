#include "../include/corner.glsl"
struct S { float a; vec2 b[2]; };
layout(location = 0) out Out { mat2x3 m; S s; flat int id; } v;
layout(location = 6) out float list[3];
void main() {
    float n = gl_VertexIndex;
    gl_Position = corner(gl_VertexIndex);
    v.m = mat2x3(1, 2, 3, 4, 5, 6) + n; v.s = S(7 * n, vec2[](vec2(8, n), vec2(n, 9)));
    v.id = gl_VertexIndex; list = float[](n, n * n, 3 - n);
}
