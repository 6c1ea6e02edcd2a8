#include "include/buffers.glsl"
int weight(int side) { switch (side) { case -1: return 10; case 0: return 20; default: return 30; } }
void main() { d[ID] = weight(-1) + 100 * weight(ID - 2); }
