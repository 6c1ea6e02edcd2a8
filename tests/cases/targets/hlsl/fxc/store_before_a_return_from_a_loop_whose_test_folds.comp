#include "include/buffers.glsl"
void main() {
    for (uint i = 3u; i >= 0u; i--) {
        if (ID == i) { d[ID] = 9; return; }
        if (i == 0u) break;
    }
}
