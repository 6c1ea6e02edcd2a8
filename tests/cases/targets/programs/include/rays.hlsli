[[vk::binding(0)]] RWStructuredBuffer<float> results;
[[vk::binding(2)]] RaytracingAccelerationStructure scene;
static uint cursor;
void put(float3 v) { for (int i = 0; i < 3; i++) results[cursor++] = v[i]; }
void put(float3x4 m) { for (int i = 0; i < 3; i++) put(m[i].xyz + 10 * m[i].w); }
RayDesc aim(uint2 at) {
    RayDesc ray = {float3(at * 0.243 - 0.87, 0.1), 0.25, float3(0.01, -0.02, 1), 8.5};
    return ray;
}
