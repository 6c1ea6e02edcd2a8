#include "../include/rays.hlsli"
struct Load { float3 sum; uint cursor; }; struct Bump { float2 at; float more; };
[shader("raygeneration")] void rgen() {
    uint id = DispatchRaysIndex().x + DispatchRaysDimensions().x * DispatchRaysIndex().y;
    Load load = {float3(1, 2, 3), 128 * id + 6}; Bump bump = {float2(4, 5), id};
    TraceRay(scene, 0, 1 + id % 7, 0, 0, 0, aim(DispatchRaysIndex().xy), load);
    CallShader(0, bump);
    cursor = 128 * id; put(load.sum); put(float3(bump.at, bump.more));
}
[shader("miss")] void rmiss(inout Load load) { load.sum *= WorldRayOrigin(); }
[shader("closesthit")] void rchit(inout Load load, BuiltInTriangleIntersectionAttributes hit) {
    cursor = load.cursor; load.sum.xy += hit.barycentrics;
    put(float3(InstanceID(), InstanceIndex(), PrimitiveIndex()));
    put(float3(HitKind(), RayTCurrent(), GeometryIndex())); put(ObjectToWorld3x4());
}
[shader("closesthit")] void rchit2(inout Load load, Bump bump) {
    load.sum += float3(bump.at, bump.more + HitKind());
}
[shader("anyhit")] void rahit(inout Load load, BuiltInTriangleIntersectionAttributes hit) {
    load.sum.z += 10;
    if (hit.barycentrics.x < 0.3) IgnoreHit();
    if (hit.barycentrics.y < 0.3) AcceptHitAndEndSearch();
    load.sum.z += 100;
}
[shader("anyhit")] void rahit2(inout Load load, Bump bump) {
    if (bump.more < 2 && PrimitiveIndex() == 1) IgnoreHit();
}
[shader("intersection")] void rint1() {
    Bump first = {ObjectRayOrigin().xy, 1}, second = {ObjectRayOrigin().yx, 2};
    if (!ReportHit(1.2, 7, first)) ReportHit(1.4, 9, second);
}
[shader("callable")] void rcall(inout Bump bump) { bump.at *= bump.more; }
