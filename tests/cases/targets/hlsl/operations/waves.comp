#include "../../include/subgroup_extensions.glsl"
layout(local_size_x = 8) in; layout(binding = 0) buffer B {
    int x[8];
    uvec4 r[8][4];
};
void main() {
    uint me = gl_SubgroupInvocationID; int v = x[me] - int(me); uvec4 votes = subgroupBallot(v < 0);
    r[me][0] = uvec4(subgroupAdd(v), subgroupInclusiveAdd(v), subgroupExclusiveMul(v), subgroupMin(v));
    x[me] = subgroupClusteredAdd(v, 2) + subgroupInclusiveMax(v) + int(subgroupOr(v > 1));
    r[me][1] = uvec4(subgroupXor(v), subgroupShuffleXor(v, 3), subgroupQuadSwapVertical(v), subgroupAllEqual(v));
    r[me][2] = uvec4(subgroupBallotInclusiveBitCount(votes), subgroupBallotFindLSB(votes),
        subgroupBallotFindMSB(votes), subgroupInverseBallot(votes));
    r[me][3] = uvec4(gl_SubgroupLtMask.x, gl_SubgroupGeMask.x, gl_SubgroupEqMask.x, gl_SubgroupSize);
}
