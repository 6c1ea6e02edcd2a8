#version 460
layout(quads, SPACING, ccw) in;
layout(location = 0) out vec4 where;
void main() {
    where = vec4(gl_TessCoord, gl_PrimitiveID);
    gl_Position = vec4(gl_TessCoord.xy, gl_TessLevelOuter[gl_PrimitiveID % 4], gl_TessLevelInner[0]);
}
