#include "include/buffers.glsl"
void main() {
    int i = 0;
    while (i++ < u + 2) {
        if (ID == i) { d[ID] += 8; continue; } if (ID > i) { d[ID + 8] += i; continue; }
    }
}
