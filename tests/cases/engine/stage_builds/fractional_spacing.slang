struct V { float4 p : SV_Position; };
struct F { float outer[3] : SV_TessFactor; float inner : SV_InsideTessFactor; };
F factors() { return {{2, 2, 2}, 2}; }
[domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("factors")]
V hs(InputPatch<V, 3> p, uint i : SV_OutputControlPointID) { return p[i]; }
[domain("tri")] V ds(float3 at : SV_DomainLocation, const OutputPatch<V, 3> p) { return {p[0].p * at.x}; }
