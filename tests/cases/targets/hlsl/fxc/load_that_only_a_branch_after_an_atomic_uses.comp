#include "include/buffers.glsl"
void main() { int old = d[ID]; atomicAdd(d[ID], 5); if (ID != 3) d[ID + 8] = old; }
