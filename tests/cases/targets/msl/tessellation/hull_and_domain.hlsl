cbuffer Scene : register(b0) { float4 scale; };
struct Vertex { float4 position : SV_Position; float2 more[2] : TEXCOORD0; uint instance : INSTANCE; };
struct Point { float4 place : PLACE; float3 tint : COLOR0; };
struct Patch {
    float outer[4] : SV_TessFactor;
    float inner[2] : SV_InsideTessFactor;
    float4 middle : MIDDLE;
    uint key : KEY;
};
struct Made { float4 where : WHERE; float4 tint : COLOR0; float4 position : SV_Position; };

Vertex vert(float4 position : POSITION, uint instance : SV_InstanceID) {
    Vertex v = { position * scale, position.xy, position.zw, instance };
    return v;
}

Patch constants(InputPatch<Vertex, 3> given, const OutputPatch<Point, 4> made, uint id : SV_PrimitiveID) {
    Patch p;
    for (int i = 0; i < 4; i++) p.outer[i] = 1.4 + i + id;
    p.inner[0] = 3.3;
    p.inner[1] = 1.2;
    p.middle = made[3].place + float4(given[1].more[0], given[2].more[1]);
    p.key = 100 * given[0].instance + id;
    return p;
}

[domain("quad")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")]
[outputcontrolpoints(4)] [patchconstantfunc("constants")]
Point tesc(InputPatch<Vertex, 3> given, uint i : SV_OutputControlPointID) {
    Point p = { given[i % 3].position + i, given[2 - i % 3].more[i & 1], i };
    return p;
}

[domain("quad")]
Made tese(Patch p, float2 at : SV_DomainLocation, const OutputPatch<Point, 4> made) {
    float4 weights = float4((1 - at.x) * (1 - at.y), at.x * (1 - at.y), at.x * at.y, (1 - at.x) * at.y);
    Made v = { at, 0, p.key, p.middle + p.outer[1] * p.inner[0], (float4)0 };
    for (int i = 0; i < 4; i++) {
        v.position += weights[i] * made[i].place;
        v.tint.xyz += weights[i] * made[i].tint;
    }
    return v;
}
