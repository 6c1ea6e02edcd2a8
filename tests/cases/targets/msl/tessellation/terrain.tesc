#version 460
layout(vertices = 4) out;
layout(location = 0) in vec2 map_uv[];
layout(location = 1) in ivec4 ids[];
layout(location = 0) out vec2 corner_uv[];
layout(location = 1) out ivec4 corner_ids[];
float level(int a, int b) { return 0.5 + 1.5 * distance(gl_in[a].gl_Position, gl_in[b].gl_Position); }
void main() {
    int i = gl_InvocationID;
    gl_out[gl_InvocationID].gl_Position = gl_in[i].gl_Position + vec4(0, 0.01 * gl_PrimitiveID, 0, 0);
    corner_uv[gl_InvocationID] = map_uv[i];
    corner_ids[gl_InvocationID] = ids[i];
    gl_TessLevelOuter[i] = level(i, (i + 1) % gl_PatchVerticesIn);
    if (i < 2) gl_TessLevelInner[i] = level(i, i + 2);
}
