cbuffer Camera : register(b0) { float4 offset; }
struct Attributes {
    float4 position : POSITION;
    float2 uv : TEXCOORD0;
};
struct Written {
    float4 position : SV_Position;
    float2 uv : TEXCOORD; // written
};
struct Read {
    float4 position : SV_Position;
    float3 uv : TEXCOORD0; // read
};
Written vs(Attributes a) { Written w = {a.position + offset, a.uv}; return w; }
float4 ps(Read r) : SV_Target { return r.uv.xyzz; }
