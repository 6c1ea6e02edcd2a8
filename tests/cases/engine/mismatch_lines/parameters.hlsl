float4 vs(
    float2 uv : TEXCOORD0,
    out float2 result : TEXCOORD0 // written
) : SV_Position { result = uv; return uv.xyxy; }
float4 ps(
    float4 position : SV_Position,
    float3 uv : TEXCOORD0 // read
) : SV_Target { return uv.xyzz; }
