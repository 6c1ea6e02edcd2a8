#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_atomic_float : require
layout(binding = 0) buffer Data { float sum, least, most, of_shared; };
layout(local_size_x = 16) in; shared float total;
void main() {
    float i = gl_LocalInvocationIndex;
    if (i == 0) total = 0.5;
    barrier();
    atomicAdd(sum, 0.25); atomicMin(least, 2 - i); atomicMax(most, i); atomicAdd(total, i);
    barrier();
    if (i == 0) of_shared = total;
}
