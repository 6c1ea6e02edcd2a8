#include "include/buffers.glsl"
int weight(uint x) {
    switch (x) { case 0x80000000u: return 1; case 0x7FFFFFFFu: return 2; }
    return 3;
}
void main() { d[ID] = weight(0x80000000u) + 10 * weight(0x7FFFFFFDu + uint(ID)); }
