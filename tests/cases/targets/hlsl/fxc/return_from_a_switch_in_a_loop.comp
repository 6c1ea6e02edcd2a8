#include "include/buffers.glsl"
void main() {
    for (int i = 0; i < u + 2; i++) {
        switch (d[ID + 8]++ % 3) { default: if (ID > i) { d[ID] = 9; return; } case 0: break; }
    }
}
