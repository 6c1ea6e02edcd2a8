layout(constant_id = 0) const int N = 3; layout(constant_id = 1) const uint SHIFT = 33;
layout(constant_id = 2) const float SCALE = 0; layout(local_size_x_id = 3) in;
const ivec2 PAIR = ivec2(N, 2) * 3; shared int s[gl_WorkGroupSize.x * 2];
layout(binding = 0) buffer B { int d[N + 1]; };
void main() {
    int copy[N]; for (int i = 0; i < N; i++) copy[i] = d[i] + PAIR.yx[i % 2];
    s[1] = copy[2]; d[0] = s[1]; if (SHIFT < 32) d[1] <<= SHIFT; if (SCALE > 0) d[2] = int(1 / SCALE);
}
