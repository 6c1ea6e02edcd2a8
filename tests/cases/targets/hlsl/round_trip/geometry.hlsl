struct V { float2 uv : UV; float4 p : SV_Position; }; struct G {
    V v;
    uint layer : SV_RenderTargetArrayIndex;
};
[maxvertexcount(1)] void main(point V given[1], inout PointStream<G> s) {
    G g = {given[0], 1};
    s.Append(g);
}
