layout(binding = 0) buffer Data { int d[8]; };
layout(local_size_x = 4) in; shared int mine[4]; shared uint largest;
void main() {
    int me = int(gl_LocalInvocationIndex);
    mine[me] = d[me]; largest = 0u;
    barrier();
    atomicMax(largest, uint(mine[me])); atomicAdd(d[4], mine[me]); atomicMin(d[5], mine[me]);
    barrier();
    d[me] = mine[3 - me];
    if (me == 0) { d[6] = int(largest); d[7] = atomicCompSwap(d[7], 0, 5) + 1; }
}
