"""An HLSL source's entry points, stage variables and registers are read as Direct3D's compilers read them."""

import re

import pytest

import shadercc
from shadercc.frontends.recipe import stage_named
from tests.support import direct3d
from tests.support.direct3d.reflection import host_view
from tests.support.native import tool
from tests.support.runners.hlsl_sources import load


def reflected(module, entry_point=None, **options):
    result = shadercc.translate(module, "spirv", entry_point, **options)
    tool("spirv-val", "--target-env", "vulkan1.2", "-", stdin=result.code)
    return result.reflection


def locations(variables):
    return {each.source_semantic: each.location for each in variables if not each.builtin}


# DXC legalises a shader that passes a resource to a function.
FETCH = (
    "Texture2D t : register(t0); float4 fetch(Texture2D from, float2 uv) { return from.Load(int3(uv, 0)); }"
)
UNUSED = {
    "vertex": """float4 main(float3x4 m : M, uint id : SV_InstanceID, float2 uv : UV, float k[2] : K,
        out float2 x : X, out float y : Y) : SV_Position { y = 1; return fetch(t, uv); }""",
    "fragment": """float4 main(float4 p : SV_Position, sample float3 n : N, float2 uv : UV, int k : K,
        uint id : SV_PrimitiveID) : SV_Target { return fetch(t, uv); }""",
}


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(
    ("stage", "inputs", "outputs"),
    [
        ("vertex", {"M": 0, "UV": 4, "K": 5}, {"X": 0, "Y": 1}),
        ("fragment", {"N": 0, "UV": 1, "K": 2}, {"SV_Target": 0}),
    ],
)
def test_unused_variables_keep_their_locations(hlsl_front_end, optimize, stage, inputs, outputs):
    module = load(FETCH + UNUSED[stage], stage, hlsl_front_end)
    reflection = reflected(module, optimize=optimize)
    assert (locations(reflection.inputs), locations(reflection.outputs)) == (inputs, outputs)
    codes = (FETCH + UNUSED[stage], shadercc.translate(module, "hlsl66", optimize=optimize).code)
    original, translated = (host_view(direct3d.compiled(each, stage, "hlsl66")) for each in codes)
    assert translated == original


@pytest.mark.parametrize("optimize", [False, True])
def test_each_entry_point_of_a_library_keeps_its_own_variables(hlsl_front_end, optimize):
    text = f"""{FETCH}
        [shader("vertex")] float4 place(float a : A, float2 uv : UV) : SV_Position {{ return fetch(t, uv); }}
        [shader("pixel")] float4 shade(float2 uv : UV, float3 b : B) : SV_Target {{ return fetch(t, uv); }}"""
    module = load(text, None, hlsl_front_end)
    assert locations(reflected(module, "place", optimize=optimize).inputs) == {"A": 0, "UV": 1}
    assert locations(reflected(module, "shade", optimize=optimize).inputs) == {"UV": 0, "B": 1}


STRUCTS = """struct Inner { float a : A; centroid float b : B; linear float c : C; };
struct Outer { float d : D; noperspective Inner inner; }; typedef Inner Alias;"""


@pytest.mark.parametrize(
    ("parameter", "expected"),
    [
        ("nointerpolation Inner given", {"A": "flat", "B": "smooth", "C": "smooth"}),
        ("in nointerpolation Alias given : T1", {"T1": "flat", "T2": "smooth", "T3": "smooth"}),
        ("Outer given", {"D": "smooth", "A": "noperspective", "B": "smooth", "C": "smooth"}),
        ("nointerpolation Outer given", {"D": "flat", "A": "noperspective", "B": "smooth", "C": "smooth"}),
        ("sample Inner given", {"A": "smooth", "B": "smooth", "C": "smooth"}),
    ],
)
def test_a_struct_passes_its_interpolation_to_members_that_have_none(hlsl_front_end, parameter, expected):
    text = f"{STRUCTS} float4 main({parameter}) : SV_Target {{ return 1; }}"
    module = load(text, "fragment", hlsl_front_end)
    assert {each.source_semantic: each.interpolation for each in reflected(module).inputs} == expected
    original, translated = (
        re.findall(
            r"; [A-DT] +\d +([a-z]{5,}) ", direct3d.listing(direct3d.compiled(each, "fragment", "hlsl60"))
        )
        for each in (text, shadercc.translate(module, "hlsl60").code)
    )
    assert len(original) == len(expected)
    assert translated == original


def test_an_output_struct_passes_its_interpolation_on(hlsl_front_end):
    text = f"{STRUCTS} float4 main(out Outer o) : SV_Position {{ o = (Outer)0; return 1; }}"
    outputs = reflected(load(text, "vertex", hlsl_front_end)).outputs
    assert {e.source_semantic for e in outputs if e.interpolation == "noperspective"} == {"A"}


TEXTURES = "Texture2D a : register(t0);\nTexture2D b : register(t0);"
PIXEL = "{} float4 main() : SV_Target {{ return {}; }}"
OVERLAPS = {
    "textures": (TEXTURES, "a.Load(0) + b.Load(0)", "t0"),
    "arrays": (
        "Texture2D a[3] : register(t1);\nBuffer<float> b : register(t3);",
        "a[2].Load(0) + b[0]",
        "t3",
    ),
    "cbuffers": (
        "cbuffer a : register(b2) { float x; };\ncbuffer b : register(b2) { float y; };",
        "x + y",
        "b2",
    ),
    "buffers": (
        "ByteAddressBuffer a : register(t0);\nStructuredBuffer<float> b : register(t0);"
        "float first(StructuredBuffer<float> from) { return from[0]; }",
        "a.Load(0) + first(b)",
        "t0",
    ),
}


@pytest.mark.parametrize(("declarations", "expression", "register"), OVERLAPS.values(), ids=list(OVERLAPS))
def test_two_used_resources_at_one_register_are_refused(hlsl_front_end, declarations, expression, register):
    text = PIXEL.format(declarations, expression)
    assert "overlap" in direct3d.run_compiler(text, "fragment", "hlsl60")[1]
    with pytest.raises(
        shadercc.ShaderError, match=f"'a' and 'b' are both used.* register {register}"
    ) as caught:
        load(text, "fragment", hlsl_front_end)
    assert (caught.value.file, caught.value.line) == ("a.hlsl", 2)


SHARED = {
    "unused": (TEXTURES, "a.Load(0)"),
    "an unused raw buffer": ("Texture2D a : register(t0); ByteAddressBuffer b : register(t0);", "a.Load(0)"),
    "in an unused function": (TEXTURES + "float4 other() { return b.Load(0); }", "a.Load(0)"),
    "in dead code": (TEXTURES + "float4 f(bool k) { if (k) return a.Load(0); return b.Load(0); }", "f(true)"),
    "in two spaces": (
        "Texture2D a : register(t0); Texture2D b : register(t0, space1);",
        "a.Load(0) + b.Load(0)",
    ),
}


@pytest.mark.parametrize(("declarations", "expression"), SHARED.values(), ids=list(SHARED))
def test_a_register_may_be_shared_with_what_is_not_used(hlsl_front_end, declarations, expression):
    text = PIXEL.format(declarations, expression)
    direct3d.compiled(text, "fragment", "hlsl60")
    resources = reflected(load(text, "fragment", hlsl_front_end)).resources
    assert ("a", "t", 0) in {(each.name, each.register, each.binding) for each in resources}


def test_entry_points_may_use_different_resources_at_one_register(hlsl_front_end):
    text = f"""{TEXTURES} [shader("pixel")] float4 first() : SV_Target {{ return a.Load(0); }}
        [shader("pixel")] float4 second() : SV_Target {{ return b.Load(0); }}"""
    assert load(text, None, hlsl_front_end).entry_points == ["first", "second"]


@pytest.mark.parametrize("name", ["pixel", "ps", "ps_5_0", "ps_4_0_level_9_3"])
def test_a_stage_has_the_names_that_direct3d_gives_it(hlsl_front_end, name):
    text = "float4 shade() : SV_Target { return 1; }"
    for arguments in ({"stage": name, "entry_point": "shade"}, {"entry_point": f"{name}:shade"}):
        module = shadercc.loads(text, file="a.hlsl", front_end=hlsl_front_end, **arguments)
        assert reflected(module, f"{name}:shade").stage == "fragment"


@pytest.mark.parametrize(
    ("names", "stage"),
    [
        (("hull", "hs_5_0"), "tessellation_control"),
        (("domain", "ds_6_0"), "tessellation_evaluation"),
        (("amplification", "as_6_5"), "task"),
        (("closesthit",), "closest_hit"),
    ],
)
def test_the_other_stages_have_their_direct3d_names(names, stage):
    assert {stage_named(each) for each in names} == {stage}


@pytest.mark.parametrize("name", ["lib_6_3", "xs_5_0", "vs_5"])
def test_what_names_no_stage_is_refused(name):
    with pytest.raises(shadercc.OptionError, match=f"there is no stage '{name}'"):
        load("", name)


def test_a_missing_entry_point_lists_the_candidates(hlsl_front_end):
    text = """struct V { float4 p : SV_Position; }; float4 tint(float4 c) { return c; }
        float depth(V v, float scale) { return v.p.z * scale; }
        V VSMain(float4 p : POSITION) { V v = {p}; return v; }
        float4 PSMain(V v) : SV_Target { return tint(depth(v, 2)); }
        [numthreads(1, 1, 1)] void CSMain() {}"""
    with pytest.raises(shadercc.ShaderError) as caught:
        load(text, "vertex", hlsl_front_end)
    assert (
        str(caught.value)
        == "a.hlsl: error: missing entry point 'main'; the source has VSMain, PSMain, CSMain"
    )


LIBRARIES = {
    "mesh": (
        """struct V { float4 p : SV_Position; };
        [shader("mesh")] [numthreads(1, 1, 1)] [outputtopology("triangle")]
        void run(out vertices V v[3], out indices uint3 i[1]) { SetMeshOutputCounts(0, 0); }""",
        5,
    ),
    "miss": ('struct P { float x; }; [shader("miss")] void run(inout P p) { p.x = 1; }', 5),
    "compute": ('[shader("compute")] [numthreads(1, 1, 1)] void run() { float Rayleigh = 1; }', 3),
}


@pytest.mark.parametrize("stage", LIBRARIES)
def test_the_stages_of_a_library_decide_its_version(hlsl_front_end, tmp_path, stage):
    text, minor = LIBRARIES[stage]
    (tmp_path / "entries.h").write_text(text)
    (tmp_path / "a.hlsl").write_text('// Rays\n#include "entries.h"')
    module = shadercc.load(tmp_path / "a.hlsl", front_end=hlsl_front_end)
    assert reflected(module).stage == stage
    assert shadercc.translate(module, "spirv").code[5] == minor


def with_wave_size(arguments, front_end, value="WaveGetLaneCount()"):
    text = f"""RWByteAddressBuffer o; static const uint N = 32;
    [WaveSize({arguments})] [numthreads(64, 1, 1)] void main() {{ o.Store(0, {value}); }}"""
    return load(text, "compute", front_end)


@pytest.mark.parametrize(("arguments", "target"), [("(32u)", "hlsl66"), ("16, 64, 32", "hlsl68")])
def test_a_wave_size_reaches_the_bytecode(hlsl_front_end, arguments, target):
    result = shadercc.translate(with_wave_size(arguments, hlsl_front_end), target)
    listing = direct3d.listing(direct3d.compiled(result.code, "compute", target))
    wanted = ", ".join(f"i32 {each}" for each in re.findall(r"\d+", arguments))
    assert (f"!{{{wanted}}}" in listing, result.warnings) == (True, [])


@pytest.mark.parametrize(
    ("arguments", "target", "remedy"),
    [
        ("32", "spirv", "use hlsl66"),
        ("32", "msl30", "use hlsl66"),
        ("32", "hlsl65", "use hlsl66"),
        ("16, 64", "hlsl66", "use hlsl68"),
        ("N", "hlsl68", "decimal numbers"),
    ],
)
def test_a_wave_size_is_lost_only_where_that_is_allowed_or_changes_nothing(
    hlsl_front_end, arguments, target, remedy
):
    module = with_wave_size(arguments, hlsl_front_end)
    with pytest.raises(shadercc.UnsupportedError, match=f"{remedy}.*allow='wave_size'"):
        shadercc.translate(module, target)
    allowed = shadercc.translate(module, target, allow=["wave_size"])
    without_waves = shadercc.translate(with_wave_size(arguments, hlsl_front_end, "7"), target)
    for each in (allowed, without_waves):
        assert not re.search("(?i)wave ?size", str(each.code)) and not each.warnings
