#version 400
layout(vertices = 3) out;
in vec3 control[];
out vec3 point[];
void main() {
    point[gl_InvocationID] = control[gl_InvocationID];
    gl_TessLevelInner[0] = 1.0;
    gl_TessLevelOuter[gl_InvocationID] = 1.0;
}
