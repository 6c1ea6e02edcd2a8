#define ROOT "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT)," \
    "CBV(b3, space = 1), SRV(t0)"
struct Bone { float3 shift; bool on; float3x3 turn; row_major float2x3 more; };
cbuffer View : register(b3, space1) {
    float gain; float3 eye; float w[2]; float tail;
    float4x4 mvp; Bone first;
};
StructuredBuffer<Bone> bones : register(t0);
struct In {
    float3 p : POSITION; uint id : SV_VertexID; float3x4 world : WORLD;
    uint2 ids : BLENDINDICES1; float un : UNUSED;
};
struct Out {
    float2 uv[2] : TEXCOORD3; float4 p : SV_Position; float2x3 m : BASIS;
    nointerpolation float k : K;
};
[RootSignature(ROOT)]
Out main(In i, uint instance : SV_InstanceID) {
    Out o = (Out)0; o.m = bones[i.id + instance].more * w[1] * tail * first.turn[1].z;
    o.p = mul(mvp, float4(mul(i.world, float4(i.p + eye, i.ids.y)), gain)); return o;
}
