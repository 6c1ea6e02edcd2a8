#include "pixel.glsl"
struct Big { vec3 points[6000]; int count; };
Big big;
void main() {
    big.count = n;
    big.points[n * 23] = vec3(1, 2, n);
    big.points[n * 23 + 1].y = 7.0;
    color = vec4(big.points[big.count * 23].yz, big.points[n * 23 + 1].y, 0);
}
