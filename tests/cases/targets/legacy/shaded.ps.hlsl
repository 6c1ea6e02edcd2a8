Texture2D map;
SamplerState linear_wrap;
cbuffer Values { float3x4 pose; float4 terms[4]; int count; uint flags; };

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target {
    float4 color = saturate(map.Sample(linear_wrap, position.xy / 32));
    for (int i = 0; i < count; i++) { color += terms[i] * smoothstep(0, 1, uv.x); }
    if (flags & 2) { color.xyz += mul(pose, color); }
    color.w += (int)uv.x * 3 + (uint)uv.y + sign(uv.x) + step(0.5, uv.y);
    return color;
}
