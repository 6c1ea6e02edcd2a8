#include "../include/corners.hlsli"
struct Load { float2 shift; uint picks[4]; }; groupshared Load load;
struct Face { uint id : SV_PrimitiveID; uint layer : SV_RenderTargetArrayIndex; };
[numthreads(4, 1, 1)] void task(uint i : SV_GroupIndex) {
    load.picks[i] = 3 - i;
    if (i == 0) load.shift = float2(0.07, 0.13);
    GroupMemoryBarrierWithGroupSync();
    DispatchMesh(2, 1, 1, load);
}
[numthreads(4, 1, 1)] [outputtopology("triangle")]
void mesh(uint i : SV_GroupIndex, uint3 group : SV_GroupID, in payload Load given,
    out vertices Vertex made[4], out indices uint3 corners[2], out primitives Face faces[2]) {
    SetMeshOutputCounts(4, 2);
    Vertex v = corner(given.picks[i] + 4 * group.x);
    v.position.xy += given.shift;
    made[i] = v;
    if (i < 2) {
        corners[i] = uint3(0, 1 + 2 * i, 2); faces[i].id = 7 + i;
        faces[i].layer = group.x;
    }
}
