#include "../include/corners.hlsli"
[maxvertexcount(6)] [instance(2)]
void geom(triangle Vertex given[3], inout TriangleStream<Vertex> stream, uint id : SV_PrimitiveID,
    uint instance : SV_GSInstanceID) {
    for (uint i = 0; i < 6; i++) {
        Vertex v = given[i < 3 ? i : 5 - i];
        v.position.xy += float2(0.31 * instance, 0.17 * (i / 3)); v.more[i & 1].x += id;
        stream.Append(v);
        if (i == 2) stream.RestartStrip();
    }
}
