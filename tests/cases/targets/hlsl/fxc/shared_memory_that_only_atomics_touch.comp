#include "include/buffers.glsl"
shared int sum; shared int bins[2];
void main() {
    if (ID == 0) { atomicExchange(sum, 0); atomicExchange(bins[0], 0); atomicExchange(bins[1], 0); }
    barrier(); atomicAdd(sum, ID); atomicAdd(bins[ID & 1], ID); barrier();
    d[ID] = sum + 100 * bins[1];
}
