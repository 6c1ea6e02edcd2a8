#version 330
in vec2 corner;
in vec4 tint;
out vec4 colour;
void main() { colour = tint + vec4(corner, gl_FrontFacing, gl_FragCoord.z); }
