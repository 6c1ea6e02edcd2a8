#version 450
layout(location = 0) flat in ivec2 cell;
layout(location = 1) flat in float shade;
layout(location = 0) out vec4 color;

void main() { color = vec4(cell, shade, cell.x % 2); }
