#include "../include/corner.glsl"
out float gl_ClipDistance[2];
void main() {
    gl_Position = corner(gl_VertexIndex);
    gl_ClipDistance[0] = gl_Position.x + 0.7; gl_ClipDistance[1] = 0.013 - gl_Position.y;
}
