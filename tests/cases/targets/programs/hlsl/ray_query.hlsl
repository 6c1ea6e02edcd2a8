#include "../include/rays.hlsli"
[numthreads(8, 8, 1)] void comp(uint3 at : SV_GroupThreadID, uint id : SV_GroupIndex) {
    RayQuery<RAY_FLAG_NONE> q; cursor = 128 * id;
    q.TraceRayInline(scene, 0, 1 + id % 7, aim(at.xy));
    while (q.Proceed()) {
        put(float3(q.CandidateInstanceID(), q.CandidateInstanceIndex(), q.CandidatePrimitiveIndex()));
        if (q.CandidateType() == CANDIDATE_PROCEDURAL_PRIMITIVE) {
            if (q.CandidateProceduralPrimitiveNonOpaque()) q.CommitProceduralPrimitiveHit(1.3);
        } else if (q.CandidateTriangleBarycentrics().x > 0.3) q.CommitNonOpaqueTriangleHit();
    }
    if (q.CommittedStatus() == COMMITTED_NOTHING) return;
    put(float3(q.CommittedRayT(), q.CommittedGeometryIndex(), q.CommittedStatus()));
    put(q.CommittedObjectToWorld3x4()); put(q.CommittedWorldToObject3x4());
    put(q.CommittedObjectRayOrigin());
}
