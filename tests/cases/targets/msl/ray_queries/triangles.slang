[[vk::binding(0)]] RWStructuredBuffer<float4> results;
[[vk::binding(2)]] RaytracingAccelerationStructure scene;
[shader("compute")] [numthreads(8, 8, 1)] void main(uint i : SV_GroupIndex, uint3 at : SV_GroupThreadID) {
    RayDesc ray = { float3(at.xy * 0.243 - 0.87, 0.1), 0, float3(0.01, -0.02, 1), 20 };
    RayQuery<RAY_FLAG_CULL_BACK_FACING_TRIANGLES> q; q.TraceRayInline(scene, 0, 3, ray);
    while (q.Proceed())
        if (q.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE) q.CommitNonOpaqueTriangleHit();
    if (q.CommittedStatus() == COMMITTED_TRIANGLE_HIT)
        results[i] = float4(q.CommittedRayT(), q.CommittedInstanceID(),
        q.CommittedObjectToWorld3x4()[0].yw);
}
