#include "include/buffers.glsl"
void main() {
    for (int i = 0; i < u + 4; i++) {
        if (ID == i) { d[ID] = 8; break; } if (ID == i + 1) { d[ID] = 9; break; }
        if (i == u + 3) break;
    }
}
