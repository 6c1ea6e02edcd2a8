layout(constant_id = 3) const int COUNT = 2; layout(constant_id = 4) const bool FAST = false;
layout(constant_id = 5) const float SCALE = 1.5; layout(local_size_x_id = 6) in;
layout(binding = 0) buffer Data { int d[8]; };
void main() {
    int a[COUNT * 2];
    for (int i = 0; i < COUNT * 2; i++) a[i] = i;
    d[0] = a[COUNT * 2 - 1]; d[2] = int(SCALE * 2.0); d[3] = int(gl_WorkGroupSize.x);
    if (FAST || COUNT > 5) d[1] = 111; else d[1] = 222;
}
