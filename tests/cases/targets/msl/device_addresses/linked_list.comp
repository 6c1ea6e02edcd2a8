#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 4) in; layout(buffer_reference) buffer Link;
layout(buffer_reference, std430) buffer Link { Link next; uint visits; float weight; vec4 parts; };
layout(binding = 0) buffer Root { Link first; float sums[4]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    for (Link at = first; uvec2(at) != uvec2(0); at = at.next) {
        atomicAdd(at.visits, i); sums[i] += at.weight; at.parts[i] = at.weight * i;
    }
}
