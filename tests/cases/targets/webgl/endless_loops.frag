#include "pixel.glsl"
layout(constant_id = 0) const bool FOREVER = true;
void drop_if(bool is_done) { if (is_done) discard; }
void main() {
    color = vec4(n);
    if (n % 3 == 0) {
        for (int i = 0;; i++) if (i > n) discard;
    }
    if (n % 5 == 0) {
        bool always = true;
        for (int i = 0; always; i++) for (int k = 0; k < 2; k++) drop_if(i > n);
    }
    if (n < -1) {
        bool again = true;
        while (again) color.x += 1.0;
    }
    if (n < -2) while (FOREVER) color.y += 1.0;
}
