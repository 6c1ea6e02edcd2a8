layout(local_size_x = 2) in; layout(push_constant) uniform P { int step; };
layout(binding = 0) coherent buffer B { ivec2 r[2]; mat2 m; uint n; };
const int TABLE[4] = int[](3, 1, 4, 1);
int total = 7; shared int slots[2];
int leaf(int i) { total += TABLE[i] * step; return total; }
void publish() { slots[gl_LocalInvocationID.x] = leaf(step); }
void main() {
    for (int i = leaf(0) % 2; leaf(i) < 60; i = (i + 1) % 4) { publish(); }
    if (gl_LocalInvocationIndex == 1) n++;
    barrier(); r[gl_LocalInvocationIndex] = ivec2(total, slots[1 - gl_LocalInvocationIndex] + m[1]);
}
