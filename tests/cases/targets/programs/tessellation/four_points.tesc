layout(vertices = 4) out; layout(location = 0) in vec4 tint[];
layout(location = 0) out vec4 hue[];
void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    hue[gl_InvocationID] = tint[3 - gl_InvocationID];
    if (gl_InvocationID == 0) {
        gl_TessLevelOuter = float[](1.5, 2.6, 3.7, 4.8 + gl_PrimitiveID);
        gl_TessLevelInner[0] = 3.3; gl_TessLevelInner[1] = 5.4;
    }
}
