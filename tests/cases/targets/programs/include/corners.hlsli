[[vk::binding(0)]] RWStructuredBuffer<float> results;
struct Vertex { float4 position : SV_Position; float4 tint : COLOR0; float2 more[2] : TEXCOORD0; };
Vertex corner(uint i) {
    float2 corners[4] = {float2(-0.9, -0.85), float2(-0.8, 0.1), float2(0.05, 0.2), float2(-0.1, -0.7)};
    Vertex v;
    v.position = float4(corners[i % 4] + float2(0.83, 0.61) * (i / 4), 0.5, 1);
    v.tint = float4(i, 1, v.position.xy); v.more[0] = float2(i, 2); v.more[1] = float2(3, i * i);
    return v;
}
Vertex vert(uint i : SV_VertexID) { return corner(i); }
float4 frag(Vertex v, bool front : SV_IsFrontFace) : SV_Target {
    return v.tint + float4(v.more[0], v.more[1]) * (front ? 2 : 3);
}
