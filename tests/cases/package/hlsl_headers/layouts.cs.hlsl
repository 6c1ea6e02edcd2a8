struct Inner { float3 a; };
struct Listed { float2 list[2]; };
struct Item { float3 at; bool on; float3x2 m; Inner inner[2]; float last; };
struct Camera { float4x4 view; row_major float2x4 rows; float3 eye; };
float gain; float3 tint; bool flag;
cbuffer Frame : register(b1) {
    float time; float3 direction;
    float weights[3]; float after_array;
    float3x3 turn; float after_matrix;
    Inner inner; float after_struct;
    Inner inners[2]; float after_structs;
    float2 grid[2][2]; float2 after_grid;
    float2x2 turns[2]; float after_matrices;
    Listed listed; float after_listed;
    float one[1]; bool after_one;
};
ConstantBuffer<Camera> camera : register(b2, space1);
StructuredBuffer<Item> items : register(t0);
StructuredBuffer<float3> points : register(t1);
RWStructuredBuffer<float> results : register(u0);
AppendStructuredBuffer<Inner> found : register(u1);
SamplerState nearest : register(s0);
[numthreads(1, 1, 1)] void main() { BODY }
