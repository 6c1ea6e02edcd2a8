"""HLSL and Slang programs for pipelines.py, since each front end has its own ways with a stage."""

from functools import cache
from typing import NamedTuple

import shadercc
from tests.support.pipelines import Shader, Work


class Program(NamedTuple):
    text: str
    entry_points: str  # each is named after its stage's suffix, with a digit for a further one
    work: Work = Work()
    language: str = "hlsl"

    def shaders(self, front_end, prepare=bytes):
        compiled = (_compiled(self.text, self.language, front_end, e) for e in self.entry_points.split())
        return [Shader(e.reflection.stage, prepare(e.code), e.reflection.entry_point) for e in compiled]


@cache
def _compiled(text, language, front_end, name):
    entry_point = f"{name.rstrip('0123456789')}:{name}"
    module = shadercc.loads(text, language=language, front_end=front_end, entry_point=entry_point)
    return shadercc.translate(module, "spirv")


COMMON = """[[vk::binding(0)]] RWStructuredBuffer<float> results;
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
"""


def _tessellated(domain, partitioning, topology):
    is_quad = domain == "quad"
    weights = "(1 - at.x) * (1 - at.y), at.x * (1 - at.y), at.x * at.y, (1 - at.x) * at.y"
    text = f"""{COMMON} struct Patch {{
        float outer[{3 + is_quad}] : SV_TessFactor; float inner{"[2]" * is_quad} : SV_InsideTessFactor;
        #ifndef __SLANG__ // whose SPIR-V for further patch constants is invalid
        float4 middle : MIDDLE;
        #endif
    }};
    struct Point {{ float4 place : PLACE; float4 tint : COLOR0; }};
    Patch constants(InputPatch<Vertex, 4> given) {{
        Patch p; float id = given[0].tint.x / 4;
        for (int i = 0; i < {3 + is_quad}; i++) p.outer[i] = 1.4 + i + id;
        {"p.inner[0] = 3.3; p.inner[1] = 5.2;" if is_quad else "p.inner = 4.3;"}
        #ifndef __SLANG__
        p.middle = float4(given[1].tint.xy + given[3].tint.zw, given[2].tint.x, id);
        #endif
        return p;
    }}
    [domain("{domain}")] [partitioning("{partitioning}")] [outputtopology("{topology}")]
    [outputcontrolpoints(4)] [patchconstantfunc("constants")]
    Point tesc(InputPatch<Vertex, 4> given, uint i : SV_OutputControlPointID) {{
        Point p; p.place = given[i].position; p.tint = given[3 - i].tint + given[i].more[0].x;
        return p;
    }}
    [domain("{domain}")]
    #ifdef __SLANG__ // which otherwise states equal spacing here
    [partitioning("{partitioning}")]
    #endif
    Vertex tese(Patch p, float{3 - is_quad} at : SV_DomainLocation, const OutputPatch<Point, 4> made) {{
        float4 weights = float4({weights if is_quad else "at, 0"});
        Vertex v = (Vertex)0;
        for (int i = 0; i < 4; i++) {{
            v.position += weights[i] * made[i].place; v.tint += weights[i] * weights[i] * made[i].tint;
        }}
        if (made[0].place.x > -0.5) v.position.x = 0.9 - v.position.x;
        v.more[1] = p.outer[1];
        #ifndef __SLANG__
        v.more[0] = p.middle.xy + 3 * p.middle.zw;
        #endif
        return v;
    }}"""
    return Program(text, "vert tesc tese frag", Work(8, patch_size=4, culls=True))


CLASSIC = {
    "hull and domain of triangles": _tessellated("tri", "fractional_odd", "triangle_cw"),
    "hull and domain of quads": _tessellated("quad", "integer", "triangle_ccw"),
    "geometry": Program(
        f"""{COMMON} [maxvertexcount(6)] [instance(2)]
        void geom(triangle Vertex given[3], inout TriangleStream<Vertex> stream, uint id : SV_PrimitiveID,
                  uint instance : SV_GSInstanceID) {{
            for (uint i = 0; i < 6; i++) {{
                Vertex v = given[i < 3 ? i : 5 - i];
                v.position.xy += float2(0.31 * instance, 0.17 * (i / 3)); v.more[i & 1].x += id;
                stream.Append(v);
                if (i == 2) stream.RestartStrip();
            }}
        }}""",
        "vert geom frag",
        Work(6, culls=True),
    ),
}

RAYS = """[[vk::binding(0)]] RWStructuredBuffer<float> results;
[[vk::binding(2)]] RaytracingAccelerationStructure scene;
static uint cursor;
void put(float3 v) { for (int i = 0; i < 3; i++) results[cursor++] = v[i]; }
void put(float3x4 m) { for (int i = 0; i < 3; i++) put(m[i].xyz + 10 * m[i].w); }
RayDesc aim(uint2 at) {
    RayDesc ray = {float3(at * 0.243 - 0.87, 0.1), 0.25, float3(0.01, -0.02, 1), 8.5};
    return ray;
}
"""

MODERN = {
    "task and mesh": Program(
        f"""{COMMON} struct Load {{ float2 shift; uint picks[4]; }}; groupshared Load load;
        struct Face {{ uint id : SV_PrimitiveID; uint layer : SV_RenderTargetArrayIndex; }};
        [numthreads(4, 1, 1)] void task(uint i : SV_GroupIndex) {{
            load.picks[i] = 3 - i;
            if (i == 0) load.shift = float2(0.07, 0.13);
            GroupMemoryBarrierWithGroupSync();
            DispatchMesh(2, 1, 1, load);
        }}
        [numthreads(4, 1, 1)] [outputtopology("triangle")]
        void mesh(uint i : SV_GroupIndex, uint3 group : SV_GroupID, in payload Load given,
                  out vertices Vertex made[4], out indices uint3 corners[2], out primitives Face faces[2]) {{
            SetMeshOutputCounts(4, 2);
            Vertex v = corner(given.picks[i] + 4 * group.x);
            v.position.xy += given.shift;
            made[i] = v;
            if (i < 2) {{ corners[i] = uint3(0, 1 + 2 * i, 2); faces[i].id = 7 + i;
            faces[i].layer = group.x; }}
        }}""",
        "task mesh frag",
    ),
    "ray query": Program(
        f"""{RAYS} [numthreads(8, 8, 1)] void comp(uint3 at : SV_GroupThreadID, uint id : SV_GroupIndex) {{
            RayQuery<RAY_FLAG_NONE> q; cursor = 128 * id;
            q.TraceRayInline(scene, 0, 1 + id % 7, aim(at.xy));
            while (q.Proceed()) {{
                put(float3(q.CandidateInstanceID(), q.CandidateInstanceIndex(), q.CandidatePrimitiveIndex()));
                if (q.CandidateType() == CANDIDATE_PROCEDURAL_PRIMITIVE) {{
                    if (q.CandidateProceduralPrimitiveNonOpaque()) q.CommitProceduralPrimitiveHit(1.3);
                }} else if (q.CandidateTriangleBarycentrics().x > 0.3) q.CommitNonOpaqueTriangleHit();
            }}
            if (q.CommittedStatus() == COMMITTED_NOTHING) return;
            put(float3(q.CommittedRayT(), q.CommittedGeometryIndex(), q.CommittedStatus()));
            put(q.CommittedObjectToWorld3x4()); put(q.CommittedWorldToObject3x4());
            put(q.CommittedObjectRayOrigin());
        }}""",
        "comp",
    ),
    "ray tracing": Program(
        f"""{RAYS} struct Load {{ float3 sum; uint cursor; }}; struct Bump {{ float2 at; float more; }};
        [shader("raygeneration")] void rgen() {{
            uint id = DispatchRaysIndex().x + DispatchRaysDimensions().x * DispatchRaysIndex().y;
            Load load = {{float3(1, 2, 3), 128 * id + 6}}; Bump bump = {{float2(4, 5), id}};
            TraceRay(scene, 0, 1 + id % 7, 0, 0, 0, aim(DispatchRaysIndex().xy), load);
            CallShader(0, bump);
            cursor = 128 * id; put(load.sum); put(float3(bump.at, bump.more));
        }}
        [shader("miss")] void rmiss(inout Load load) {{ load.sum *= WorldRayOrigin(); }}
        [shader("closesthit")] void rchit(inout Load load, BuiltInTriangleIntersectionAttributes hit) {{
            cursor = load.cursor; load.sum.xy += hit.barycentrics;
            put(float3(InstanceID(), InstanceIndex(), PrimitiveIndex()));
            put(float3(HitKind(), RayTCurrent(), GeometryIndex())); put(ObjectToWorld3x4());
        }}
        [shader("closesthit")] void rchit2(inout Load load, Bump bump) {{
            load.sum += float3(bump.at, bump.more + HitKind());
        }}
        [shader("anyhit")] void rahit(inout Load load, BuiltInTriangleIntersectionAttributes hit) {{
            load.sum.z += 10;
            if (hit.barycentrics.x < 0.3) IgnoreHit();
            if (hit.barycentrics.y < 0.3) AcceptHitAndEndSearch();
            load.sum.z += 100;
        }}
        [shader("anyhit")] void rahit2(inout Load load, Bump bump) {{
            if (bump.more < 2 && PrimitiveIndex() == 1) IgnoreHit();
        }}
        [shader("intersection")] void rint1() {{
            Bump first = {{ObjectRayOrigin().xy, 1}}, second = {{ObjectRayOrigin().yx, 2}};
            if (!ReportHit(1.2, 7, first)) ReportHit(1.4, 9, second);
        }}
        [shader("callable")] void rcall(inout Bump bump) {{ bump.at *= bump.more; }}""",
        "rgen rmiss rchit rchit2 rahit rahit2 rint1 rcall",
        Work(groups=(8, 8, 1)),
    ),
    "pointers": Program(
        """struct Node { Node* next; float3 place; float list[3]; float2x3 m; };
        struct Addresses { float* results; Node* nodes; };
        [[vk::binding(3)]] ConstantBuffer<Addresses> given;
        void bump(float* number) { *number += 100; }
        [numthreads(1, 1, 1)] void comp() {
            Node* nodes = given.nodes; float* results = given.results;
            nodes[0].next = nodes + 2; nodes[2].next = &nodes[1]; nodes[1].next = nodes + 3;
            for (Node* at = nodes; at != nodes + 3; at = at->next) {
                bump(&at->list[1]);
                Node whole = *at;
                *results++ = whole.place.y + whole.list[1];
                *results++ = mul(whole.m, float3(1, 10, 100)).y + at->m[0][2];
                *results++ = uint64_t(at) - uint64_t(nodes);
            }
            results[-1] += 0.5; nodes[5] = nodes[4];
            for (int i = 0; i < 4; i++) nodes[i].next = nullptr;
        }""",
        "comp",
        language="slang",
    ),
}
