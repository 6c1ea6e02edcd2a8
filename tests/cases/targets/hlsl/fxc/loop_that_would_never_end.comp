#include "include/buffers.glsl"
void main() { d[ID] = 5; if (u > 9) for (;;) d[ID]++; int far = n; while (far > 9) d[ID] = 0; }
