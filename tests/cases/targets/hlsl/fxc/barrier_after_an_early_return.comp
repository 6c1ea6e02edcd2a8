#include "include/buffers.glsl"
shared int bodies[8];
void main() {
    if (ID >= 4 + u) return;
    int sum = 0;
    for (int first = 0; first < 8 * u; first += 8) {
        bodies[ID] = d[8 + first + ID] + ID; barrier();
        for (int i = 0; i < 4; i++) sum = 3 * sum + bodies[i];
        barrier();
    }
    d[ID] = sum;
}
