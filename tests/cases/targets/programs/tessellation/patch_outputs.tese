layout(triangles, equal_spacing, cw) in; struct S { vec2 a; float b[2]; };
layout(location = 0) in Point { vec4 hue; mat2 m; float later; } point[];
layout(location = 4) patch in float each[3]; layout(location = 7) patch in S whole;
layout(location = 0) out vec4 shade;
void main() {
    gl_Position = vec4(0); shade = vec4(whole.a, whole.b[0], whole.b[1]);
    for (int i = 0; i < gl_PatchVerticesIn; i++) {
        float weight = gl_TessCoord[i];
        gl_Position += weight * gl_in[i].gl_Position;
        shade += weight * weight * (point[i].hue + vec4(point[i].m * vec2(1, 3), point[i].later, each[i]));
        shade.x += weight * gl_TessLevelOuter[i] + gl_TessLevelInner[0];
    }
}
