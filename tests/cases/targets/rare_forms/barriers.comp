#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_atomic_float : require
#define LOAD(place) atomicLoad(place, gl_ScopeDevice, 0, 0)
layout(binding = 0) buffer B { ivec4 i; vec4 f; uvec4 u; };
layout(local_size_x = 4) in; shared int s[4];
void main() {
    uint me = gl_LocalInvocationIndex; s[me] = i[me]; groupMemoryBarrier(); barrier();
    i[me] = s[3 - me];
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsBuffer,
        gl_SemanticsAcquireRelease);
    u[me] = i[(me + 1) % 4];
}
