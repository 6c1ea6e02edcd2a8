cbuffer Place : register(b0) { float2 shift; };
cbuffer Paint : register(b1) { float alpha; };
Texture2D red : register(t0);
Texture2D greens[2] : register(t1);
Texture2D unused : register(t3);
SamplerState nearest : register(s0);

struct Corner { float blue : COLOR; float4 position : SV_Position; };

Corner vs_main(uint level : LEVEL, float2 corner : POSITION) {
    Corner result = {level / 5.0, float4(corner + shift, 0, 1)};
    return result;
}

float4 ps_main(Corner corner) : SV_Target {
    float4 color = float4(0, 0, corner.blue, alpha) + red.Sample(nearest, 0.5) * 0.25;
#if GREEN
    color += greens[0].Sample(nearest, 0.5) + greens[1].Sample(nearest, 0.5) * 2;
#endif
    return color;
}
