#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
layout(local_size_x = 16) in; shared float total;
layout(binding = 0) buffer Data { float sum, least, most, of_shared; vec4 parts; float seen[16]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    if (i == 0) total = 0.5;
    barrier();
    seen[i] = atomicAdd(sum, 0.25); atomicMin(least, 2.0 - i); atomicMax(most, -1.0 - i);
    atomicAdd(total, float(i)); atomicAdd(parts[i % 4], float(i));
    barrier();
    if (i == 0) of_shared = total;
}
