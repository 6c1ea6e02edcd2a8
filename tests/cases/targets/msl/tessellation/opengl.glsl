#version 430
uniform float height;
#if defined(VERTEX)
in vec3 position;
out vec3 control;
out int instance;
void main() { control = position; instance = gl_InstanceID; gl_Position = vec4(position, 2); }
#elif defined(TESSELLATION_CONTROL)
layout(vertices = 3) out;
in vec3 control[];
in int instance[];
out vec3 point[];
patch out int key;
void main() {
    point[gl_InvocationID] = control[gl_InvocationID] + gl_in[gl_InvocationID].gl_Position.xyz;
    key = 100 * instance[0] + gl_PrimitiveID;
    gl_TessLevelInner[0] = 3.0;
    gl_TessLevelOuter[gl_InvocationID] = 1.0 + gl_InvocationID;
}
#else
layout(triangles, ccw) in;
in vec3 point[];
patch in int key;
layout(location = 0) out vec4 where;
void main() {
    where = vec4(gl_TessCoord, key);
    gl_Position = vec4(mat3(point[0], point[1], point[2]) * gl_TessCoord, 1.0 + height);
}
#endif
