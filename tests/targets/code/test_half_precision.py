"""Relaxed arithmetic runs in 16 bits, except where that would spoil the picture."""

import re

import pytest

import shadercc
from shadercc.verify import Verifier
from tests.support.cases import case
from tests.support.native import optimised, spirv, tool, translated
from tests.support.shaders import assert_same, plain_and_optimised

TARGETS = [shadercc.Target("msl30"), shadercc.Target("hlsl50"), shadercc.Target("wgsl", half_precision=True)]
NARROW = re.compile(r"\b(?:half|min16float|f16|vec\dh|mediump)\d?\b")
HEAD = """#version 310 es
precision mediump float;
layout(binding = 0) uniform mediump sampler2D map;
layout(location = 0) in vec4 a; layout(location = 0) out highp vec4 color;
"""
LIT = case("targets/half/lit.frag")
each_target = pytest.mark.parametrize("target", TARGETS, ids=lambda each: each.language)


@plain_and_optimised
@each_target
@pytest.mark.parametrize("name", ["lit.frag", "shapes.frag"])
def test_the_results_agree_within_16_bits(verifier, name, target, prepare):
    binary = prepare(spirv(case(f"targets/half/{name}"), "frag"))
    assert NARROW.search(shadercc.translate(shadercc.loads(binary), target).code)
    assert_same(verifier, binary, target)


def test_metal_really_rounds_and_the_option_turns_that_off(verifier):
    module = shadercc.loads(spirv(LIT, "frag"))
    rounded, full = (shadercc.translate(module, "msl30", half_precision=each) for each in (True, False))
    assert rounded.reflection == full.reflection
    original = shadercc.Target("msl30", half_precision=False)
    with Verifier(tolerance=1e-5) as strict:
        assert strict.verify(module, original).outcome == "same"
        assert strict.verify(module, original, translation=rounded).outcome == "different"


def test_conversions_stand_only_at_the_edges():
    code = translated(LIT, "msl30", "frag").code
    functions, _, entry = code[code.index("static ") :].partition("fragment ")
    assert "float" not in functions
    assert re.findall(r"\bfloat\d (\w+) =", entry) == ["tiled", "to_light"]
    assert len(re.findall(r"\bfloat\d?\(", entry)) == 1


@pytest.mark.parametrize("target", ["msl30", "hlsl50", "wgsl", "essl310", "vkglsl"])
def test_full_precision_can_be_asked_for(target):
    assert NARROW.search(translated(LIT, target, "frag", half_precision=True).code)
    assert not NARROW.search(translated(LIT, target, "frag", half_precision=False).code)


def test_spirv_loses_its_marks_and_webgpu_must_be_told_that_it_has_f16():
    stripped = translated(LIT, "spirv", "frag", half_precision=False).code
    assert not NARROW.search(shadercc.translate(shadercc.loads(optimised(stripped)), "essl310").code)
    assert translated(LIT, "wgsl", "frag").reflection.extensions == ()
    assert translated(LIT, "wgsl", "frag", half_precision=True).reflection.extensions == ("f16",)


@pytest.mark.parametrize(
    "code",
    [
        "vec2 uv = a.xy * 1000.5; color = texture(map, uv);",
        "vec3 far = a.xyz + 3000.0; color = vec4(normalize(far), length(far));",
        "float scaled = sin(a.x) * 43758.5; color = vec4(fract(scaled));",
        "float x = 0.0; while (x < 5000.0 + a.x) x += 1.0; color = vec4(x);",
        "float at = a.x * 5000.0; color = vec4(int(at) & 1);",
        "float least = max(a.x, 1e-7); color = vec4(a.y / least);",
        "vec2 pixel = gl_FragCoord.xy + 4000.0; color = vec4(pixel.x - pixel.y);",
        "float cell = floor(a.x * 5000.0); color = vec4(cell - 3.0 * floor(cell / 3.0));",
    ],
    ids=["coordinate", "position", "noise", "counter", "integer", "epsilon", "pixel", "count"],
)
def test_what_needs_32_bits_keeps_them(code):
    text = translated(f"{HEAD}void main() {{ {code} }}", "msl30", "frag").code
    first = code.split()[1]
    assert re.search(rf"float\d? {first} = ", text)
    assert not re.search(r"\dh\b", text)


def test_what_a_vertex_shader_passes_on_keeps_32_bits():
    source = """#version 310 es
    precision mediump float; layout(location = 0) in vec4 a; layout(location = 0) out vec2 uv;
    void main() { vec4 moved = a * 3.0; gl_Position = moved; uv = a.xy * 0.5; }"""
    assert not NARROW.search(translated(source, "msl30", "vert").code)


@pytest.mark.parametrize(
    ("target", "type"), [("msl30", "half4"), ("hlsl50", "min16float4"), ("essl300", "mediump vec4")]
)
def test_min16float_is_kept(hlsl_front_end, verifier, target, type):
    source = """float4 main(float4 c : COLOR) : SV_Target {
        min16float4 h = (min16float4)c; return max(frac(h) * h, h); }"""
    module = shadercc.loads(source, file="a.ps.hlsl", front_end=hlsl_front_end)
    assert f"{type} " in shadercc.translate(module, target).code
    assert str(verifier.verify(module, target)) == "same"


@pytest.mark.parametrize("result", ["wide * wide", "twice(narrow) * 0 + wide * wide"])
def test_a_float_that_is_copied_from_min16float_computes_in_32_bits(hlsl_front_end, verifier, result):
    source = f"""min16float twice(min16float x) {{ min16float pair[2] = {{x, x}}; return pair[0] + pair[1]; }}
    float4 main(float4 c : COLOR) : SV_Target {{
        min16float narrow = 512 + (c.x > 100); float wide = narrow; return {result}; }}"""
    module = shadercc.loads(source, file="a.ps.hlsl", front_end=hlsl_front_end)
    tool("spirv-val", "--target-env", "vulkan1.2", "-", stdin=shadercc.translate(module, "spirv").code)
    assert str(verifier.verify(module, "msl30")) == "same"


def test_a_component_of_a_mediump_built_in_is_widened_for_full_precision(verifier):
    source = "layout(location = 0) out vec4 color; void main() { color = vec4(gl_PointCoord.x * 1e6); }"
    assert_same(verifier, spirv(source, "frag"), "essl300")


@pytest.mark.parametrize(
    "mask", ["u = step(a.x, a.y);", "u = a.x < a.y ? 1.0 : 0.0;", "if (a.x < a.y) u = 1.0;"]
)
def test_fxc_compiles_a_product_of_masks(verifier, mask):
    code = (
        f"float u = 0.0; {mask} float v = step(a.z, 0.3); color = vec4(u * v * step(a.w, a.x), a.yzw * 0.3);"
    )
    assert "min16float" in translated(f"{HEAD}void main() {{ {code} }}", "hlsl50", "frag").code
    assert_same(verifier, spirv(f"{HEAD}void main() {{ {code} }}", "frag"), "hlsl50")
