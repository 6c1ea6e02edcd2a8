#include "include/buffers.glsl"
void main() {
    float x = ID - 3.5;
    d[ID] = floatBitsToInt(normalize(x) + length(x) + distance(x, 1.0));
}
