Texture2D<float4> maps[4] : register(t2); Texture2D<float4> all[] : register(t0, space3);
SamplerState s : register(s1); SamplerComparisonState c : register(s0);
Texture2D<float> depth : register(t9);
Texture2D<float4> unused : register(t9); ByteAddressBuffer raw;
tbuffer Extra : register(t1) { float2 extra; };
float4 main(noperspective centroid float4 p : SV_Position, float2 uv : UV, uint n : N,
    float skipped : SKIPPED, bool front : SV_IsFrontFace,
    out float z : SV_DepthLessEqual, out uint id : SV_Target2) : SV_Target {
    z = p.w; id = raw.Load(0) + front;
    return maps[1].Sample(s, uv + extra) + all[NonUniformResourceIndex(n)].Load(0)
        + depth.SampleCmp(c, uv, 1);
}
