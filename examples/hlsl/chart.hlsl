// A bar chart with no vertex buffer: one instance of six vertices for each bar.

cbuffer Style : register(b0)
{
    float  baseline;  // where the bars stand, in clip space
    float3 light;     // Direct3D puts this at byte 4, and std140 would at 16
    float  shades[3]; // of each bar's lower, middle and upper third
    float  haze;      // Direct3D puts this in the last element's padding
};

struct Bar // 24 bytes, where std430 would make it 32
{
    float3 color;
    float3 shape; // its left edge, its width and its height
};

StructuredBuffer<Bar> bars : register(t0);

struct Varyings
{
    float4 position : SV_Position;
    nointerpolation float3 color : COLOR;
    float level : TEXCOORD0; // from 0 at the foot to 1 at the top
};

static const float2 corners[6] = { { 0, 0 }, { 0, 1 }, { 1, 0 }, { 1, 0 }, { 0, 1 }, { 1, 1 } };

Varyings vs_main(uint vertex : SV_VertexID, uint instance : SV_InstanceID)
{
    Bar bar = bars[instance];
    float2 corner = corners[vertex];

    Varyings output;
    output.position = float4(float2(bar.shape.x, baseline) + corner * bar.shape.yz, 0, 1);
    output.color = bar.color;
    output.level = corner.y;
    return output;
}

float4 ps_main(Varyings input) : SV_Target
{
    float shade = shades[uint(clamp(input.level * 3, 0, 2))];
    return float4(input.color * light * shade + haze, 1);
}
