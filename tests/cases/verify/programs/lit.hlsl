struct Varyings { float4 position : SV_Position; float2 uv : UV; };
cbuffer Camera : register(b0) { float4x4 transform; };
cbuffer Material : register(b1) { float4 tint; };
Varyings vs(float3 position : POSITION, float2 uv : UV) {
    Varyings result = { mul(transform, float4(position, 1)), uv };
    return result;
}
float4 ps(Varyings given) : SV_Target { return tint * given.uv.xyxy; }
