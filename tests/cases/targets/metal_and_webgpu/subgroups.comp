#include "../include/subgroup_extensions.glsl"
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { int x[8]; uvec4 r[8][5]; };
void main() {
    uint me = gl_SubgroupInvocationID; int v = x[me] - int(me); uvec4 votes = subgroupBallot(v < 0);
    r[me][0] = uvec4(subgroupAdd(v), subgroupInclusiveAdd(v), subgroupExclusiveMax(v), subgroupMin(v));
    r[me][1] = uvec4(subgroupInclusiveXor(v), subgroupShuffleXor(v, me & 3),
        subgroupQuadSwapVertical(v > 0), subgroupAllEqual(v));
    r[me][2] = uvec4(subgroupBallotInclusiveBitCount(votes), subgroupBallotFindLSB(votes),
        subgroupBallotFindMSB(votes), subgroupInverseBallot(votes));
    r[me][3] = uvec4(gl_SubgroupLtMask.x, gl_SubgroupGeMask.x, subgroupAnd(v < 3), gl_SubgroupSize);
    if (me != 2)
        r[me][4] = uvec4(subgroupClusteredAdd(v, 4), subgroupInclusiveMin(v), subgroupElect(), 0);
}
