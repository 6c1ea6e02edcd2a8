#version 330
out vec4 colour;
void main() { colour = vec4(gl_PointCoord, 0.5, 1.0); }
