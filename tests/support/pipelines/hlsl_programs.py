"""HLSL and Slang programs of every stage, since each front end emits different SPIR-V for a stage."""

from functools import cache
from typing import NamedTuple

import shadercc
from tests.support.cases import case, expanded_case
from tests.support.pipelines.work import Shader, Work


class HlslProgram(NamedTuple):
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


COMMON = case("targets/programs/include/corners.hlsli")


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
    return HlslProgram(text, "vert tesc tese frag", Work(8, patch_size=4, culls=True))


CLASSIC = {
    "hull and domain of triangles": _tessellated("tri", "fractional_odd", "triangle_cw"),
    "hull and domain of quads": _tessellated("quad", "integer", "triangle_ccw"),
    "geometry": HlslProgram(
        expanded_case("targets/programs/hlsl/geometry.hlsl"),
        "vert geom frag",
        Work(6, culls=True),
    ),
}


MODERN = {
    "task and mesh": HlslProgram(
        expanded_case("targets/programs/hlsl/task_and_mesh.hlsl"),
        "task mesh frag",
    ),
    "ray query": HlslProgram(
        expanded_case("targets/programs/hlsl/ray_query.hlsl"),
        "comp",
    ),
    "ray tracing": HlslProgram(
        expanded_case("targets/programs/hlsl/ray_tracing.hlsl"),
        "rgen rmiss rchit rchit2 rahit rahit2 rint1 rcall",
        Work(groups=(8, 8, 1)),
    ),
    "pointers": HlslProgram(
        case("targets/programs/hlsl/pointers.slang"),
        "comp",
        language="slang",
    ),
}
