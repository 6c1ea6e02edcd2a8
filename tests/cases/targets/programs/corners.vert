#include "include/corner.glsl"
layout(location = 0) out vec4 tint;
void main() { gl_Position = corner(gl_VertexIndex); tint = vec4(gl_VertexIndex, 1, gl_Position.xy); }
