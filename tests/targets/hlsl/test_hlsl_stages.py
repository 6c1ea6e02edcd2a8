"""The other stages and the extensions on HLSL: run through Slang on Vulkan, and linked by signature."""

import re

import pytest

import shadercc
from shadercc.verify.runners.hlsl_compilers import vulkan_binding
from tests.support import foreign_programs, pipelines, translated_pipelines
from tests.support import stage_programs as programs
from tests.support.direct3d_signatures import link_errors
from tests.support.hlsl_pipelines import compiled
from tests.support.native import spirv
from tests.support.pipelines import Shader, Work
from tests.support.shaders import plain_and_optimised
from tests.support.stage_programs import (
    CORNER,
    FRAGMENT,
    MESHES,
    NUMBERS,
    RESULTS,
    VERTEX,
    Program,
    extensions,
)

pytestmark = pytest.mark.usefixtures("slang")


def build(shaders, target="hlsl68", **options):
    """Each stage's code and reflection. Graphics stages are built as a program."""
    return [each[1:] for each in translated_pipelines.build(shaders, target, **options)]


def assert_same(shaders, work, target="hlsl68", reference=None, **options):
    options |= {"patch_vertices": work.patch_size} if work.patch_size else {}
    expected, stages = pipelines.run(reference or shaders, work), build(shaders, target, **options)
    assert expected.picture.any() or expected.results.any()
    bindings = {
        resource["binding"]: (0, vulkan_binding(slot["register"], slot["binding"]))
        for _, reflection in stages
        for resource in reflection["resources"]
        for slot in resource["slots"]
    }
    again = [Shader(reflection["stage"], compiled(code, reflection, work)) for code, reflection in stages]
    seen = pipelines.run(again, work._replace(flipped=options.get("flip_y", False)), bindings)
    found = expected.differences(seen)
    assert not found, "\n".join([*found, *(code for code, _ in stages)])
    assert link_errors(stages) == []


def translate(source, stage, target="hlsl68", **options):
    return shadercc.translate(shadercc.loads(spirv(f"#version 460\n{source}", stage)), target, **options)


def patch_program(body, declarations=""):
    """Three control points from four, with `hue` for each and `extra` for the patch."""
    control = f"""{RESULTS} layout(vertices = 3) out; layout(location = 0) in vec4 tint[];
    layout(location = 0) out vec4 hue[]; layout(location = 1) patch out vec4 extra; {declarations}
    #define ID gl_InvocationID
    void main() {{
        gl_out[ID].gl_Position = gl_in[ID].gl_Position; gl_TessLevelOuter[ID] = 2 + ID;
        gl_TessLevelInner[0] = 3; {body}
    }}"""
    evaluation = """layout(triangles) in; layout(location = 0) in vec4 hue[];
    layout(location = 1) patch in vec4 extra; layout(location = 0) out vec4 shade;
    void main() {
        vec3 at = gl_TessCoord;
        gl_Position = at.x * gl_in[0].gl_Position + at.y * gl_in[1].gl_Position + at.z * gl_in[2].gl_Position;
        shade = at.x * at.x * hue[0] + at.y * hue[1] + at.z * hue[2] + 10 * extra;
    }"""
    sources = {"vert": VERTEX, "tesc": control, "tese": evaluation, "frag": FRAGMENT}
    return Program(sources, Work(8, patch_size=4))


def mesh_program(body):
    mesh = f"""{MESHES}{CORNER} layout(local_size_x = 4) in;
    layout(triangles, max_vertices = 4, max_primitives = 2) out; layout(location = 0) out vec4 shade[];
    void put(uint i, uint count) {{
        if (i >= count) return;
        gl_MeshVerticesEXT[i].gl_Position = corner(int(i + 4 * (gl_WorkGroupID.x & 1)));
        shade[i] = vec4(i + 1);
        if (i + 2 < count) gl_PrimitiveTriangleIndicesEXT[i] = uvec3(0, 1 + 2 * i, 2);
    }}
    void main() {{ uint i = gl_LocalInvocationIndex, group = gl_WorkGroupID.x; {body} }}"""
    return Program({"mesh": mesh, "frag": FRAGMENT}, Work(groups=(2, 1, 1)))


OWN = {
    "state that is kept past barriers": patch_program(
        """float mine = next(tint[ID].x), list[2] = float[](ID, 7); hue[ID] = tint[ID + 1]; barrier();
        vec4 other = hue[(ID + 1) % 3]; list[ID & 1] += next(other.x); barrier();
        hue[ID] = other + mine + list[0] + count; if (ID == 1) extra.x = list[1]; barrier();
        if (ID != 2) return;
        extra.yzw = hue[0].xyz * extra.x + mine;""",
        "float count = 5; float next(float x) { return count += x; }",
    ),
    "an output that is read and then changed": patch_program(
        "hue[ID] = tint[ID]; barrier(); if (ID == 0) extra = hue[2]; barrier(); hue[ID] *= 3;"
    ),
    "writes that stay with the control point": patch_program(
        """results[4 * gl_PrimitiveID + ID] += 1 + ID; hue[ID] = vec4(results[4 * gl_PrimitiveID + ID]);
        barrier(); if (ID == 1) extra = hue[0] + hue[2];"""
    ),
    "float atomics": Program(
        {
            "comp": f"""{extensions("EXT_shader_atomic_float", "EXT_shader_atomic_float2")}{RESULTS}{NUMBERS}
            layout(local_size_x = 16) in;
            void main() {{
                uint i = gl_LocalInvocationIndex; atomicAdd(results[i % 3], numbers[i] / 4);
                atomicMin(results[3], 5 - numbers[i]); atomicMax(results[4], numbers[i]);
                results[8 + i] = atomicAdd(numbers[16 + i], -0.5);
            }}"""
        }
    ),
}


def without(name, pattern):
    program = programs.PROGRAMS[name]
    return program._replace(sources={at: re.sub(pattern, "", text) for at, text in program.sources.items()})


# The first three are refused. Slang cannot compile vectors of distances, and drops single ones.
NOT_RUN = ("mesh of points", "vertex positions", "patch outputs and barriers")
RUN = {
    name: each
    for name, each in (programs.PROGRAMS | OWN).items()
    if name not in NOT_RUN and not any("Distance" in text for text in each.sources.values())
}
RUN["barriers"] = without("patch outputs and barriers", r"results\[4.*")
RUN["mesh written in parts"] = without("mesh written in parts", r"\S+gl_ClipDistance\[0\] = [^;]*;")


@plain_and_optimised
@pytest.mark.parametrize("name", RUN)
def test_programs(name, prepare):
    assert_same(RUN[name].shaders(prepare), RUN[name].work)


@plain_and_optimised
def test_a_mesh_whose_size_is_set_in_several_places(prepare):
    """lavapipe draws stale primitives from such a shader, so an equal one gives the picture."""
    program = mesh_program(
        """if (group == 2) { SetMeshOutputsEXT(0, 0); return; }
        if (group == 0) SetMeshOutputsEXT(3, 1); else SetMeshOutputsEXT(4, 2);
        put(i, 3 + group);"""
    )
    reference = mesh_program("SetMeshOutputsEXT(3 + group, 1 + group); put(i, 3 + group);").shaders()
    assert_same(program.shaders(prepare), program.work, reference=reference)
    assert build(program.shaders(prepare))[0][0].count("SetMeshOutputCounts") == 1


FOREIGN = foreign_programs.CLASSIC | {n: e for n, e in foreign_programs.MODERN.items() if n != "pointers"}


@plain_and_optimised
@pytest.mark.parametrize(
    ("name", "front_end"),
    [
        *((each, "slang") for each in FOREIGN),
        *((each, "dxc") for each in FOREIGN if FOREIGN[each].language == "hlsl"),
    ],
)
def test_programs_from_hlsl(name, front_end, prepare):
    assert_same(FOREIGN[name].shaders(front_end, prepare), FOREIGN[name].work)


@pytest.mark.parametrize(
    ("name", "target"),
    [("all five stages", "hlsl50"), ("barriers", "hlsl51"), ("mesh of triangles", "hlsl65")],
)
def test_older_models_and_a_flipped_picture(name, target):
    assert_same(RUN[name].shaders(), RUN[name].work, target, flip_y=True)


# What cannot be run here

OUT = "layout(location = 0) out vec4 color;"
RAYS = extensions("EXT_ray_tracing")
HULL = """layout(vertices = 3) out; void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_PatchVerticesIn - 1].gl_Position; gl_TessLevelOuter[3] = 1;
}"""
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


def test_a_hull_shader_built_alone_warns_of_what_it_assumes():
    warnings = "".join(translate(HULL, "tesc").warnings)
    for name in ("patch_vertices", "tessellation_domain", "tessellation_spacing", "tessellation_winding"):
        assert f"'{name}'" in warnings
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
    source = programs.RAY_TRACING["hits and misses"].sources["rgen"]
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
    "a mesh of points": ("mesh", programs.MESH["mesh of points"].sources["mesh"]),
    "TriangleVertexPositions": ("comp", programs.RAY_QUERIES["vertex positions"].sources["comp"]),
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
        translate(source, stage)
