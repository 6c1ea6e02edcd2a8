#include "include/buffers.glsl"
#include "include/swap.glsl"
void main() {
    int x = ID; for (int i = 0; i < 4; i++) { atomicAdd(n, 1); x = swap(x + i); }
    d[ID] = x;
}
