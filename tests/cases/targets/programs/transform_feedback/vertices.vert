#include "../include/corner.glsl"
struct S { float a; vec2 b[2]; };
layout(xfb_buffer = 0, xfb_stride = 64) out gl_PerVertex {
    layout(xfb_offset = 16) vec4 gl_Position; float gl_PointSize;
};
layout(location = 0, xfb_buffer = 0, xfb_offset = 36) out float list[3];
layout(location = 3, xfb_buffer = 1, xfb_offset = 4, xfb_stride = 80) out Out {
    vec3 first; mat2 m; layout(xfb_offset = 48) float last;
} v;
layout(location = 8) out float uncaptured;
layout(location = 9, xfb_buffer = 1, xfb_offset = 56) out S s;
void main() {
    float n = gl_VertexIndex;
    gl_Position = corner(gl_VertexIndex); gl_PointSize = 1; list = float[](1, 2, n);
    uncaptured = 4;
    v.first = vec3(5, 6, n); v.m = mat2(7, 8, 9, n); v.last = 10;
    s = S(11, vec2[](vec2(12, 13), vec2(14, n)));
}
