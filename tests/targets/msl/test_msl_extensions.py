"""Extensions whose MSL is only compiled and inspected, and the stages and features that MSL refuses."""

import re

import pytest

import shadercc
from tests.support.runners.metal import (
    msl,
)
from tests.support.samples.snippets import DEVICE_ADDRESSES, MESHES, SCENE, extensions

COLOR = "layout(location = 0) out vec4 color;"
BARYCENTRICS = extensions("EXT_fragment_shader_barycentric") + COLOR
INTERLOCK = extensions("ARB_fragment_shader_interlock") + "layout(pixel_interlock_ordered) in;"
STENCIL = extensions("ARB_shader_stencil_export")
DATA = "layout(binding = 0) coherent buffer Data { int n; };"


def interlocked(code):
    return f"void main() {{ beginInvocationInterlockARB(); {code}; endInvocationInterlockARB(); }}"


# Each case is a fragment shader, the first version that accepts it, and a pattern that its MSL must match.
FORMS = {
    "barycentrics": (
        f"{BARYCENTRICS} void main() {{ color = gl_BaryCoordNoPerspEXT.xyzz; }}",
        "msl22",
        r"\[\[barycentric_coord, center_no_perspective\]\]",
    ),
    "stencil": (
        f"{STENCIL} void main() {{ gl_FragStencilRefARB = 3; }}",
        "msl21",
        r"uint \w+ \[\[stencil\]\]",
    ),
    "stencil after early tests": (
        f"{STENCIL} layout(early_fragment_tests) in; void main() {{ gl_FragStencilRefARB = 3; }}",
        "msl21",
        "fragment void",
    ),
    "coverage": (
        f"""{extensions("ARB_post_depth_coverage")}{COLOR} layout(post_depth_coverage) in;
        void main() {{ color = vec4(gl_SampleMaskIn[0]); }}""",
        "msl23",
        r"\[\[sample_mask, post_depth_coverage\]\]",
    ),
    "primitives' inputs": (
        f"{MESHES}{COLOR} layout(location = 2) perprimitiveEXT in vec4 v; void main() {{ color = v; }}",
        "msl30",
        r"\[\[user\(locn2\), flat\]\]",
    ),
    "interlock": (
        f"""{INTERLOCK}{DATA} layout(binding = 1, r32i) coherent uniform iimage2D image;
        layout(binding = 2) readonly buffer Fixed {{ int m; }};
        {interlocked("n *= imageLoad(image, ivec2(m)).x")}""",
        "msl21",
        r"buffer\(0\), raster_order_group\(0\).*buffer\(2\)\]\].*texture\(1\), raster_order_group\(0\)",
    ),
    "quad votes": (
        f"{extensions('KHR_shader_subgroup_vote', 'EXT_shader_quad_control')}{COLOR}"
        "void main() { color = vec4(subgroupQuadAny(gl_FrontFacing) != subgroupQuadAll(gl_FrontFacing)); }",
        "msl23",
        "quad_any.*quad_all",
    ),
}
VERSIONS = ["msl21", "msl22", "msl23", "msl24", "msl30"]


@pytest.mark.parametrize("name", FORMS)
def test_a_form_from_its_first_version(assert_accepted, name):
    source, first, pattern = FORMS[name]
    for argument_buffers in (True, False):
        assert_accepted(result := msl(source, "frag", first, argument_buffers=argument_buffers))
    assert re.search(pattern, result.code, re.DOTALL)
    for earlier in VERSIONS[: VERSIONS.index(first)]:
        with pytest.raises(shadercc.UnsupportedError, match=f"use {first} or later"):
            msl(source, "frag", earlier)


def test_the_host_supplies_the_view(assert_accepted):
    source = f"""{extensions("EXT_multiview", "EXT_device_group")}
    void main() {{ gl_Position = vec4(gl_ViewIndex, gl_DeviceIndex, 0, 1); }}"""
    assert_accepted(result := msl(source, "vert", "msl21"))
    assert [(each.supplies, each.offset) for each in result.reflection.host_values] == [("view_index", 0)]


def test_printf_is_logged(assert_accepted):
    source = rf"""{extensions("EXT_debug_printf")} void main() {{
        debugPrintfEXT("100%% {{double}};\n%1.2v3f %v2u %x %d", vec3(1), uvec2(2), 3, true);
        debugPrintfEXT("%s", 1);
    }}"""
    assert_accepted(result := msl(source, target="msl32"))
    assert r'log("100%% {double};\012%1.2v3hlf %v2hlu %x %d", float3(1.0f), uint2(2u), 3, ' in result.code
    assert ["left out" in each for each in result.warnings] == [True]
    assert "os_log" not in msl(source, target="msl31").code


def control(capability, mode):
    return f"""{extensions("EXT_spirv_intrinsics")}
    spirv_execution_mode(capabilities = [{capability}], {mode}, 32);
    layout(binding = 0) buffer D {{ float f; }}; void main() {{ f *= 0.0; }}"""


def test_special_values_need_safe_math():
    assert "math_mode(safe)" in msl(control(4466, 4461), target="msl32").code
    assert msl(control(4466, 4461)).reflection.compiler_flags == ("-fno-fast-math",)


RAY = f"{extensions('EXT_ray_query')}{SCENE}{DATA} rayQueryEXT q;"
START = "rayQueryInitializeEXT(q, scene, 0, 1, vec3(0), 0, vec3(1), 9);"
REFUSED = {
    "Metal has no such stage": (
        "geom",
        "layout(points) in; layout(points, max_vertices = 1) out; void main() {}",
    ),
    "use ray queries": ("rmiss", f"{extensions('EXT_ray_tracing')} void main() {{}}"),
    "DenormPreserve": ("comp", control(4464, 4459)),
    "inputs by vertex": (
        "frag",
        f"{BARYCENTRICS} layout(location = 0) pervertexEXT in vec4 v[]; void main() {{ color = v[1]; }}",
    ),
    "with and without perspective": (
        "frag",
        f"{BARYCENTRICS} void main() {{ color.xyz = gl_BaryCoordEXT + gl_BaryCoordNoPerspEXT; }}",
    ),
    "interlock by pixel": ("frag", INTERLOCK + DATA + interlocked("n *= gl_SampleID")),
    "interlock on memory at an address": (
        "frag",
        f"""{DEVICE_ADDRESSES}{INTERLOCK} layout(buffer_reference) buffer Far {{ int n; }};
        layout(push_constant) uniform P {{ Far far; }}; {interlocked("far.n *= 3")}""",
    ),
    "shader binding table": (
        "comp",
        f"""{RAY} void main() {{
            n = int(rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(q, true));
        }}""",
    ),
    "ray queries in a task shader": (
        "task",
        f"{MESHES}{RAY} void main() {{ {START} EmitMeshTasksEXT(1, 1, 1); }}",
    ),
    "outputs and shared variables take": (
        "mesh",
        f"""{MESHES} layout(points, max_vertices = 256, max_primitives = 1) out;
        layout(location = 0) out vec4 v[][9]; void main() {{ v[0][0].x = 1; }}""",
    ),
    "takes 32000 bytes": (
        "task",
        f"""{MESHES} taskPayloadSharedEXT vec3 load[2000];
        void main() {{ load[0].x = 1; EmitMeshTasksEXT(1, 1, 1); }}""",
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_has_its_cause(cause):
    stage, source = REFUSED[cause]
    with pytest.raises(shadercc.UnsupportedError, match=cause):
        msl(source, stage, "msl32")
