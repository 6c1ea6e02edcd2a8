#include "include/buffers.glsl"
void main() { int wide[100]; wide[1] = ID; d[ID] = u > 9 ? wide[2] : wide[1]; }
