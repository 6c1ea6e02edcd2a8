layout(binding = 0) buffer Data { int d[8]; };
layout(local_size_x = 4) in; shared uint count; shared ivec2 range;
void main() {
    if (gl_LocalInvocationIndex == 0) { count = 0; range = ivec2(1, d[7]); }
    barrier(); atomicAdd(count, 1); barrier();
    if (count == 0) return;
    for (int i = range.x; i <= range.y; i++) { d[gl_LocalInvocationIndex] += int(count); barrier(); }
}
