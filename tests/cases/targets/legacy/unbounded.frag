#include "pixel.glsl"

void main() {
    int steps = 0;
    for (int n = abs(N) % 6 + 1; n != 1; steps++) { n = n % 2 == 0 ? n / 2 : 3 * n + 1; }
    color = vec4(steps);
}
