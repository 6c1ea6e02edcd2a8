cbuffer Settings : register(b3) { float4 scale; };
Texture2D<float> fetched : register(t0);
Texture2D<float> paired : register(t1); // only fetched from, but it has a sampler at its number
SamplerState idle : register(s1);
Texture2D<float> sampled : register(t2);
SamplerState nearest : register(s7);
StructuredBuffer<float2> pairs : register(t3);
RWStructuredBuffer<float> results : register(u0);
AppendStructuredBuffer<float> appended : register(u1);

[numthreads(1, 1, 1)]
void main() {
    results[0] = scale.y;
    results[1] = fetched[uint2(1, 0)];
    results[2] = paired[uint2(2, 0)];
    results[3] = sampled.SampleLevel(nearest, float2(0.1, 0.3), 0);
    results[4] = pairs[2].y;
    appended.Append(1);
}
