#version 450
layout(location = 0) flat in int n;
layout(location = 0) out vec4 color;
void main() {
    // Fusing gives the product's rounding error, and reordering gives 1. Each is 0 as it is written.
    float x = 1.0 + float(n) * 3.0 / 8192.0, big = float(n) * 1e9;
    precise float error = x * x - (1.0 + float(n) * 6.0 / 8192.0), lost = (big + 1.0) - big;
    precise mat2 turned = mat2(x) * 2.0;
    color = vec4(error * 1e7, lost, turned[0]);
}
