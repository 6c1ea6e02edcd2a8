#version 460
layout(location = 2) in mat2 m; layout(location = 5) in ivec2 ids;
layout(location = 5, component = 3) in int k;
struct S { vec2 a[2]; mat2 m; }; layout(location = 1) out S s;
layout(location = 6, component = 1) flat out int b; layout(location = 6, component = 2) flat out ivec2 c;
layout(push_constant) uniform P { float scale; vec2 shift; } p;
void main() {
    gl_Position = vec4(m * p.shift * p.scale, 0, 1); s = S(vec2[2](m[1], ids), m); c = ids * k;
    for (int i = 0; i < 2; i++) gl_ClipDistance[1] = m[i].x;
    gl_ClipDistance[0] = 2;
    b = gl_VertexIndex * 100 + gl_InstanceIndex + 1000 * gl_BaseInstance + gl_DrawID;
}
