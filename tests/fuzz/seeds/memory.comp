#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x_id = 1, local_size_y = 2) in;
layout(constant_id = 0) const int COUNT = 3;
struct Item { mat3x2 turn; vec3 at; float weights[2]; };
layout(binding = 0, row_major) buffer Items { uint total; Item items[]; };
layout(binding = 1, r32ui) uniform uimage2D counts;
layout(binding = 2, rgba8) writeonly uniform imageCube picture;
layout(push_constant) uniform Settings { Item first; int mode; };
shared int sums[COUNT * 2 + 1];

void main() {
    uint own = gl_LocalInvocationIndex, carry;
    sums[own] = subgroupInclusiveAdd(items.length()) + int(subgroupBallotBitCount(subgroupBallot(own > 1u)));
    barrier();
    Item item = first;
    switch (mode) {
        case 0: item.at.x = modf(item.weights[own], item.at.y);
        case 1: item.at.xy += item.turn * item.at; break;
        default: atomicMax(sums[0], bitfieldExtract(mode, 2, 3));
    }
    items[atomicAdd(total, uaddCarry(own, packHalf2x16(item.at.xy), carry))] = item;
    imageAtomicCompSwap(counts, ivec2(gl_GlobalInvocationID), carry, own);
    imageStore(picture, ivec3(gl_WorkGroupID), vec4(item.at, sums[1]));
}
