layout(local_size_x = 4) in; struct Bin { uint count; float weight; };
layout(binding = 0) buffer B { Bin bins[3], copy; ivec4 sums; int least; uint flag; };
shared Bin local[2]; shared vec4 gathered; shared mat2 m;
void main() {
    uint me = gl_LocalInvocationIndex;
    if (me < 2) { local[me] = bins[me]; m[me] = vec2(me, 3); }
    gathered[me] = me * 2;
    barrier();
    atomicAdd(local[me % 2].count, me); atomicMin(least, -int(me)); atomicAdd(sums.y, int(me));
    atomicCompSwap(flag, bins[2].count, 9);
    memoryBarrierShared(); barrier();
    if (me == 0) { copy = local[1]; copy.weight += dot(gathered, vec4(m)); }
}
