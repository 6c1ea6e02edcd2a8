#pragma warning(disable : 3571)
#if NOT_DEFINED
#endif
cbuffer C : register(b0) { float a; Texture2D t : register(t0); }; SamplerState s : register(s0);
float gain;
[RootSignature("CBV(b0)")] float4 main(float2 uv : UV) : SV_Target {
    int whole = a * 010; return t.Sample(s, uv) * gain * whole;
}
