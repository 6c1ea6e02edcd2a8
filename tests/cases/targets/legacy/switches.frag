#include "pixel.glsl"

void main() {
    color = vec4(0);
    for (int i = 0; i < 3; i++) {
        switch ((N + i) & 7) {
            case 0: color.x += 1.0;
            default: color.y += 1.0;
            case 2: case 3: color.z += 1.0; break;
            case 4: if (i == 1) { break; } color.w += 1.0; continue;
            case 5: return;
        }
        color += 0.25;
    }
    switch (uint(N)) {
        case 1u: color.x = 9.0; break;
        case 0xFFFFFFFFu: color.y = 9.0; break;
    }
}
