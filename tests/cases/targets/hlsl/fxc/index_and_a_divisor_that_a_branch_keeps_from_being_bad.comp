#include "include/buffers.glsl"
void main() {
    for (int i = 0; i < 3; i++) {
        if (i + 1 < u) d[ID] += list[i + 1].x;
        if (i > u - 1) d[ID] += 70 / i;
    }
}
