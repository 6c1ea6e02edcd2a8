#include "include/buffers.glsl"
void main() { int i = 0; for (;;) { if (ID > i + u) { d[ID] = 9; break; } if (++i > u) break; } }
