#version 460
// More control points than vertices, which read each other's outputs.
layout(vertices = 11) out;
layout(binding = 0) buffer Results { float results[256]; };
struct Whole { vec2 a; float b[2]; };
in gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[5]; float gl_CullDistance[2]; } gl_in[];
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[5]; } gl_out[];
layout(location = 1, component = 0) in vec3 normal[];
layout(location = 1, component = 3) in float weight[];
layout(location = 2) in mat2x3 basis[];
layout(location = 4) in int instance[];
layout(location = 5) in float steps[][3];
layout(location = 0) out Point { vec4 hue; mat2 turn; float later; } point[];
layout(location = 4) patch out float each[11];
layout(location = 15) patch out Whole whole;
layout(location = 18) patch out vec4 by_component;
layout(location = 19) patch out int own_instance;
void keep(int i, int from) {
    point[gl_InvocationID].turn = mat2(basis[from][i & 1], steps[from][i % 3]);
    each[i] = gl_in[from].gl_PointSize + gl_in[from].gl_CullDistance[i & 1];
}
void main() {
    int i = gl_InvocationID, from = i % gl_PatchVerticesIn;
    float weights[gl_MaxPatchVertices] = weight;
    gl_out[gl_InvocationID].gl_Position = gl_in[from].gl_Position + i;
    for (int at = 0; at < 5; at++) gl_out[gl_InvocationID].gl_ClipDistance[at] = gl_in[from].gl_ClipDistance[4 - at] + 2;
    point[gl_InvocationID].hue = vec4(normal[from], weights[from]);
    keep(i, from);
    if (i == 2) by_component.xw = vec2(4, gl_PrimitiveID);
    if (i == 8) by_component.yz = vec2(1 + gl_PrimitiveID, 7);
    if (i > 7) gl_TessLevelOuter[i - 8] = i - 6.5;
    barrier();
    point[gl_InvocationID].later = point[(i + 9) % 11].hue.w + each[10 - i] + gl_out[10 - i].gl_Position.y;
    barrier();
    results[64 * instance[0] + 11 * gl_PrimitiveID + i] = point[10 - i].later;
    if (i != 9) return;
    whole = Whole(point[0].turn[1], float[](point[2].later, gl_PatchVerticesIn));
    gl_TessLevelInner[0] = gl_TessLevelOuter[0] + by_component.y;
    own_instance = instance[0];
}
