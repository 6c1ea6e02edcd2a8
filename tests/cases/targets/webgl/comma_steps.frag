#include "pixel.glsl"
float total = 0.0;
void count() { total += 1.0; }
void main() {
    float now[2] = float[](0.0, 1.0), next[2] = now;
    for (int i = 0; i < (n & 7); i++, count(), now = next) {
        if (i == 2) continue;
        next[1] = now[1] * 2.0;
    }
    color = vec4(total, now[1], 0, 0);
}
