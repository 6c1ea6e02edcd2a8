#include "include/buffers.glsl"
#include "include/swap.glsl"
void main() {
    int x = ID;
    for (int i = 0; i < n + 2; i++) {
        if (i == n) continue;
        switch (n + i) { case 2: x = swap(x + 1); case 3: x *= 2; break; default: x += swap(x); }
        if (d[9] > 1) x = swap(x * ID); else x -= swap(x);
    }
    d[16 + ID] = x;
}
