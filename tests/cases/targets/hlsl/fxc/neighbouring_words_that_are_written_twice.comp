#include "include/buffers.glsl"
void main() {
    int v = n; if (ID > 0) return;
    d[11] = v; d[12] = v; d[13] = 7; d[14] = v;
    if (v != u + 99) { d[11] = u + 50; d[12] = v; d[13] = v; d[14] = v; }
}
