layout(binding = 0) buffer Results { float results[]; };
layout(vertices = 3) out; struct S { vec2 a; float b[2]; };
layout(location = 0) in vec4 tint[];
layout(location = 0) out Point { vec4 hue; mat2 m; float later; } point[];
layout(location = 4) patch out float each[3]; layout(location = 7) patch out S whole;
void keep(int i) { point[gl_InvocationID].m = mat2(tint[i + 1]); each[i] = tint[i].z; }
void main() {
    int i = gl_InvocationID;
    gl_out[gl_InvocationID].gl_Position = gl_in[i == 2 ? 3 : i].gl_Position;
    point[gl_InvocationID].hue = tint[i] * gl_PatchVerticesIn;
    keep(i);
    gl_TessLevelOuter[i] = 2 + i;
    barrier();
    point[gl_InvocationID].later = point[(i + 1) % 3].hue.x + each[2 - i]
    + gl_out[2 - i].gl_Position.y;
    barrier();
    if (i == 1) {
        whole = S(point[0].m[1], float[](point[2].later, gl_PrimitiveID));
        gl_TessLevelInner[0] = gl_TessLevelOuter[0] + gl_TessLevelOuter[2];
    }
    results[4 * gl_PrimitiveID + i] = point[i].later;
}
