layout(binding = 0) buffer Data { int d[8]; };
layout(local_size_x = 4) in; shared int passes, sums[4];
layout(binding = 1) buffer Limits { int least; }; uint group = gl_WorkGroupID.x;
void step_together(int i) {
    int other = sums[i % 4]; barrier(); sums[gl_LocalInvocationIndex] += other;
    barrier();
}
void main() {
    uint me = gl_LocalInvocationIndex; sums[me] = d[me];
    if (me == 0) passes = d[5];
    barrier();
    if (group > 9) return;
    for (int i = 0; i < passes + least; i++) step_together(i);
    d[me] = sums[me];
}
