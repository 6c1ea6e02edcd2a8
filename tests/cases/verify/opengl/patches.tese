#version 400
layout(triangles, ccw) in;
in vec3 point[];
out vec2 corner;
out vec4 tint;
void main() {
    corner = gl_TessCoord.xy;
    tint = point[1].xyzx;
    gl_Position = vec4(mat3(point[0], point[1], point[2]) * gl_TessCoord, 1.0);
}
