struct Light { float2 cone; float3 at; };
float loose;
cbuffer Globals : register(b1) { float w[2]; float w_last; };
cbuffer Counter : register(b2) { float3 step; };
ConstantBuffer<Light> sun : register(b3);
RWStructuredBuffer<Light> lamps : register(u0);
[numthreads(1, 1, 1)] void main() {
    Light light = { sun.cone, step * loose * w_last }; lamps[lamps.IncrementCounter()] = light;
}
