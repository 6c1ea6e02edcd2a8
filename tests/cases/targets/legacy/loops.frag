#include "pixel.glsl"
layout(location = 1) out vec4 more;
layout(location = 2) out vec4 others;
layout(binding = 0) uniform Lights { vec4 lights[4]; int count; };

int first_multiple(int n, int most) {
    for (int i = 1; i <= most; i++) {
        if (i * 3 >= n) { return i; }
    }
    return -1;
}

void main() {
    int n = N, i;
    color = more = others = vec4(0);
    for (i = 0; i < 20; i++) {  // its counter is read afterwards
        if (i % 3 == 0) { continue; }
        if (i > n) { break; }
        color.x += float(i);
    }
    color.y = float(i);
    for (int j = 0; j < min(n, 9); j++) {
        for (int k = j; k >= 0; k -= 2) { color.z += float(k); }
    }
    for (int step = 16; step > 0; step >>= 1) { color.w += float(step & n); }
    for (int j = 0; j < count; j++) { more.x += lights[j].x; }
    for (float x = -1.0; x <= 1.0; x += 0.25) { more.y += abs(x); }
    int left = 5;
    do { more.z += float(left * n); } while (--left > 0);
    int radius = clamp(n, 0, 3);
    for (int j = -radius; j <= radius; j++) { more.w += float(j * j); }
    others.x = float(first_multiple(n, 6) + first_multiple(n, 9));
    int j = 0;
    while (j < 10 && lights[j & 3].y * float(j) < float(n)) { j++; }
    others.y = float(j);
    for (int k = 12; k != 0; k -= 4) { others.z += float(k); }
    for (int k = 0, m = 1; k < 5; k++, m *= 2) {
        if (k == n) { continue; }
        others.w += float(m);
    }
}
