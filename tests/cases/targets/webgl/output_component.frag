#include "pixel.glsl"
void main() {
    for (int i = 0; i < 4; i++) color[i] = float(n + i);
    color[n & 3] += 1000.0;
    color.x = color[(n + 1) & 3] + color.wzyx[n & 3];
}
