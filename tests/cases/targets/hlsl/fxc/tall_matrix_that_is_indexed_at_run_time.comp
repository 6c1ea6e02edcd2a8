#include "include/buffers.glsl"
layout(binding = 2, row_major) uniform Tall { mat3x2 tall; };
void main() { d[ID] = floatBitsToInt(tall[ID % 3].y); }
