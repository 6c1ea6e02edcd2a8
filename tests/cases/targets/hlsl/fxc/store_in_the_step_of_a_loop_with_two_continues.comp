#include "include/buffers.glsl"
void main() {
    if (ID > 0) return;
    for (int i = 0; i < u + 4; n += 3, i++) {
        n += 3; if (i == u) continue;
        if ((d[8]++ & 1) == 0) { d[i & 7] = i; continue; }
    }
}
