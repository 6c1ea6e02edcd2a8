"""Stages and extensions whose HLSL is only compiled and inspected, and those that HLSL refuses."""

import re

import pytest

import shadercc
from tests.support.native import spirv
from tests.support.pipelines import glsl_programs
from tests.support.pipelines.glsl_programs import mesh_program, patch_program
from tests.support.samples.snippets import NUMBERS, RESULTS, extensions


def translate(source, stage, target="hlsl68", **options):
    return shadercc.translate(shadercc.loads(spirv(f"#version 460\n{source}", stage)), target, **options)


OUT = "layout(location = 0) out vec4 color;"
RAYS = extensions("EXT_ray_tracing")
HULL = """layout(vertices = 3) out; void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_PatchVerticesIn - 1].gl_Position; gl_TessLevelOuter[3] = 1;
}"""
PATCH = {
    "patch_vertices": 3,
    "tessellation_domain": "quads",
    "tessellation_spacing": "equal",
    "tessellation_winding": "cw",
}
INTERLOCK = f"""{extensions("ARB_fragment_shader_interlock")}{RESULTS}{NUMBERS}
layout(pixel_interlock_ordered) in;
layout(binding = 2, rgba8) coherent uniform image2D picture;
void blend(ivec2 at) {{ imageStore(picture, at, imageLoad(picture, at) / 2); results[at.x] += 1; }}
void main() {{
    numbers[0] = 1; beginInvocationInterlockARB(); blend(ivec2(0)); endInvocationInterlockARB();
}}"""
DERIVATIVES = f"""{extensions("KHR_compute_shader_derivatives")}{RESULTS}
layout(local_size_x = 4, local_size_y = 2, derivative_group_quadsKHR) in;
void main() {{ results[gl_LocalInvocationIndex] = dFdx(float(gl_LocalInvocationID.x)); }}"""
STREAMS = """layout(points) in; layout(points, max_vertices = 2) out;
layout(location = 0) out vec4 a; layout(location = 1, stream = 2) out vec2 b;
void main() { a = vec4(1); EmitStreamVertex(0); b = vec2(2); EmitStreamVertex(2); EndStreamPrimitive(2); }"""
SPELLINGS = {
    "multiview": (
        61, "vert", f"{extensions('EXT_multiview')} void main() {{ gl_Position = vec4(gl_ViewIndex); }}",
        [": SV_ViewID"],
    ),
    "barycentrics": (
        61, "frag",
        f"""{extensions("EXT_fragment_shader_barycentric")}{OUT}
        layout(location = 0) pervertexEXT in vec2 v[];
        void main() {{ color = vec4(v[2] * gl_BaryCoordEXT.z, v[0] * gl_BaryCoordNoPerspEXT.x); }}""",
        ["nointerpolation float4 v :", "GetAttributeAtVertex(stage_input.v, 2u)",
         r"noperspective .* SV_Barycentrics1"],
    ),
    "shading rate": (
        64, "frag",
        f"{extensions('EXT_fragment_shading_rate')}{OUT} void main() {{ color = vec4(gl_ShadingRateEXT); }}",
        [": SV_ShadingRate"],
    ),
    "stencil": (
        50, "frag", f"{extensions('ARB_shader_stencil_export')} void main() {{ gl_FragStencilRefARB = 3; }}",
        [": SV_StencilRef"],
    ),
    "layer and viewport": (
        50, "vert",
        f"{extensions('ARB_shader_viewport_layer_array')} void main() {{ gl_Layer = gl_ViewportIndex = 1; }}",
        [": SV_RenderTargetArrayIndex", ": SV_ViewportArrayIndex"],
    ),
    "interlock": (
        50, "frag", INTERLOCK,
        ["RasterizerOrderedByteAddressBuffer .*u0", "RWByteAddressBuffer .*u1", "OrderedTexture2D<"],
    ),
    "derivatives": (66, "comp", DERIVATIVES, ["ddx"]),
    "streams": (50, "geom", STREAMS, ["<StageOutput1> stream1,", "stream2.Append", "stream2.Restart"]),
    "shared floats": (
        66, "comp",
        f"{extensions('EXT_shader_atomic_float')} shared float sum; void main() {{ atomicAdd(sum, 1.5); }}",
        ["InterlockedCompareExchangeFloatBitwise"],
    ),
    "bindless scenes": (
        63, "rgen",
        f"""{RAYS}{extensions("EXT_nonuniform_qualifier")} layout(location = 0) rayPayloadEXT float depth[2];
        layout(binding = 0) uniform accelerationStructureEXT scenes[];
        void main() {{
            traceRayEXT(scenes[nonuniformEXT(gl_LaunchIDEXT.x)], 0, 1, 0, 0, 0, vec3(0), 0, vec3(1), 9, 0);
        }}""",
        [r"scenes\[\] : register.t0, space1", r"scenes\[NonUniformResourceIndex", r"float value\[2\]"],
    ),
    "bindless textures": (
        51, "frag",
        f"""{extensions("EXT_nonuniform_qualifier")}{OUT} layout(location = 0) flat in int at;
        layout(binding = 0) uniform sampler2D maps[];
        layout(binding = 1) readonly buffer B {{ vec4 v; }} lists[];
        void main() {{ color = texture(maps[nonuniformEXT(at)], lists[nonuniformEXT(at)].v.xy); }}""",
        [r"maps\[NonUniformResourceIndex.*\[NonUniformResourceIndex", r"lists\[NonUniformResourceIndex"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", SPELLINGS)
def test_extensions_and_their_first_model(name):
    since, stage, source, patterns = SPELLINGS[name]
    code = translate(source, stage, f"hlsl{since}").code
    for pattern in patterns:
        assert pattern in code or re.search(pattern, code)
    translate(source, stage)
    if since > 50:
        with pytest.raises(shadercc.UnsupportedError, match=f"use hlsl{since} or later"):
            translate(source, stage, f"hlsl{50 if since == 51 else since - 1}")


def test_a_hull_shader_built_alone_asks_for_what_it_does_not_state():
    for name in PATCH:
        with pytest.raises(shadercc.UnsupportedError, match=f"set '{name}'"):
            translate(HULL, "tesc", **{each: PATCH[each] for each in PATCH if each != name})
    result = translate(
        HULL, "tesc", patch_vertices=5, tessellation_domain="isolines", tessellation_spacing="fractional_odd"
    )
    assert not result.warnings
    for text in (
        "InputPatch<StageInput, 5>",
        '"isoline"',
        '"fractional_odd"',
        '"line"',
        "[2] : SV_TessFactor",
    ):
        assert text in result.code


def test_scenes_and_the_shader_record_have_registers():
    source = glsl_programs.RAY_TRACING["hits and misses"].sources["rgen"]
    result = translate(source, "rgen", shader_record_space=7)
    (slot,) = next(each.slots for each in result.reflection.resources if each.name == "scene")
    assert (slot.register, slot.binding) == ("t", 2)
    assert "register(b0, space7)" in result.code
    assert "[raypayload]" in result.code
    assert "[raypayload]" not in translate(source, "rgen", "hlsl66").code


def hull(body):
    return "tesc", patch_program(body).sources["tesc"]


def mesh(body):
    return "mesh", mesh_program(body).sources["mesh"]


REFUSALS = {
    "patch's outputs depend on memory": hull("results[ID] = 1; extra[ID] = results[ID];"),
    "depends on what other invocations write": hull(
        "extra[ID] = ID; barrier(); results[ID] = extra[2 - ID];"
    ),
    "wait for each other's writes": hull("results[ID] = 1; memoryBarrierBuffer(); barrier();"),
    "another vertex's point size": hull("hue[ID].x = gl_in[0].gl_PointSize;"),
    "set the size once": mesh(
        "if (group == 0) { SetMeshOutputsEXT(3, 1); put(i, 3); } else { SetMeshOutputsEXT(4, 2); put(i, 4); }"
    ),
    "one index of a primitive": mesh("SetMeshOutputsEXT(3, 1); gl_PrimitiveTriangleIndicesEXT[0][i] = i;"),
    "a mesh of points": ("mesh", glsl_programs.MESH["mesh of points"].sources["mesh"]),
    "TriangleVertexPositions": ("comp", glsl_programs.RAY_QUERIES["vertex positions"].sources["comp"]),
    "linear derivative groups": ("comp", DERIVATIVES.replace("quads", "linear")),
    "a lane's number": (
        "rgen",
        f"""{RAYS}{extensions("KHR_shader_subgroup_basic")} layout(location = 0) callableDataEXT uint lane;
        void main() {{ executeCallableEXT(0, 0); lane = gl_SubgroupInvocationID; }}""",
    ),
    "runs for each sample": ("frag", INTERLOCK.replace("ivec2(0)", "ivec2(gl_SampleID)")),
    "components from one invocation": ("geom", STREAMS.replace("max_vertices = 2", "max_vertices = 200")),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_refusals(cause):
    stage, source = REFUSALS[cause]
    with pytest.raises(shadercc.UnsupportedError, match=cause):
        translate(source, stage, control_points=3, **PATCH)
