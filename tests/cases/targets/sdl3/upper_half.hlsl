// Each instance covers the half of the picture in which y is positive.
struct Varyings {
    float4 position : SV_Position;
    nointerpolation float instance : INSTANCE;
};

Varyings vs_main(uint vertex : SV_VertexID, uint instance : SV_InstanceID) {
    Varyings result = {float4(vertex == 1 ? 9 : -1, vertex == 2 ? 9 : 0, 0.5, 1), (float)instance};
    return result;
}

float4 ps_main(Varyings varyings) : SV_Target {
    return 10 * varyings.instance + varyings.position.y;
}
