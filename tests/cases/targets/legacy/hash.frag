#include "pixel.glsl"

void main() {
    uint state = uint(N) * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    color = vec4(word >> 22u, word % 1001u, (word / (state | 1u)) & 255u, bitCount(word) + 32 * findMSB(state));
    color.x += float(uint(fract(gl_FragCoord.x / 8.0) * 4294967296.0) >> 28);
}
