"""Valid shaders that FXC rejects or miscompiles as they stand. Each runs as its bytecode on Direct3D 11."""

import re

import pytest

import shadercc
from tests.support.cases import CASES, case, expanded_case
from tests.support.native import spirv, translated
from tests.support.shaders import plain_and_optimised

SHADERS = {each.stem: expanded_case(each) for each in sorted((CASES / "targets/hlsl/fxc").glob("*.comp"))}


@plain_and_optimised
@pytest.mark.parametrize("target", ["hlsl50", "hlsl60"])
@pytest.mark.parametrize("source", SHADERS.values(), ids=list(SHADERS))
def test_the_translation_gives_the_original_values(on_direct3d_11, source, target, prepare):
    module = shadercc.loads(prepare(spirv(source)))
    assert str(on_direct3d_11.verify(module, target)) == "same"


def test_barriers_that_fxc_can_follow_stay_as_they_are():
    prelude = case("targets/hlsl/fxc/include/buffers.glsl") + case("targets/hlsl/fxc/include/swap.glsl")
    source = f"""{prelude} int rounds;
    void main() {{ rounds = u; for (int i = 0; i < rounds; i++) d[ID] = swap(i); }}"""
    assert "next_section" not in translated(source, "hlsl50").code


FRAGMENT = """#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) uniform sampler2D t; layout(binding = 1) uniform U { int n; };
layout(binding = 2) buffer B { float written; }; layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 s;
vec4 tap(float at) { return texture(t, uv + at); }
"""
# Each case is the code, its attributes for FXC, and those for DXC.
HINTS = [
    ("for (int i = 0; i < 3; i++) s += tap(i);", "", ""),
    ("for (int i = 0; i < n; i++) s += tap(i);", "", ""),
    ("for (int i = 0; i < uv.x; i++) s += textureLod(t, s.xy, 0);", "", ""),
    ("for (int i = 0; i < uv.x; i++) s += tap(i);", "loop", ""),
    ("if (uv.x > 0) for (int i = 0; i < n; i++) s += tap(s.x);", "loop", ""),
    ("for (int i = 0; i < 4; i++) { s += tap(i); if (s.a > 1) break; }", "", ""),
    ("[[unroll]] for (int i = 0; i < 4; i++) { s += tap(i); if (s.a > 1) break; }", "unroll", "unroll"),
    ("[[unroll]] for (float x = -1; x <= 1; x += 0.5) s += tap(x);", "unroll", "unroll"),
    ("[[unroll]] for (int i = 4; i > 0; i >>= 1) [[unroll]] for (int j = i; j < 5; j++) s += tap(j);",
     "unroll unroll", "unroll unroll"),
    ("[[unroll]] for (int i = 0; i < n; i++) s += tap(i);", "", ""),
    ("[[unroll]] for (int i = 0; i < 4; i++) { if (s.x > 0) i--; s += tap(i); }", "loop", ""),
    ("[[dont_unroll]] for (int i = 0; i < 3; i++) s += tap(i);", "loop", "loop"),
    ("[[flatten]] if (uv.x > 0) s = tap(1); else [[dont_flatten]] if (uv.y > 0) s *= 3;",
     "flatten branch", "flatten branch"),
    ("[[flatten]] if (uv.x > 0) written = 1;", "", "flatten"),
    ("[[dont_flatten]] switch (n) { case 1: s = tap(1); break; }", "branch", "branch"),
]  # fmt: skip


@pytest.mark.parametrize(("code", "for_fxc", "for_dxc"), HINTS)
def test_hints_are_kept_where_they_can_be_met_and_added_only_where_needed(code, for_fxc, for_dxc):
    for target, expected in (("hlsl50", for_fxc), ("hlsl60", for_dxc)):
        text = translated(f"{FRAGMENT} void main() {{ s = vec4(0); {code} }}", target, "frag").code
        assert re.findall(r"\[(\w+)\] (?:for|while|do|if|switch)", text) == expected.split()


@pytest.mark.parametrize("code", ["s = tap(written);", "if (written > 0) s = dFdx(uv).xyxy;"])
def test_derivatives_cannot_depend_on_writable_memory(code):
    source = f"{FRAGMENT} void main() {{ {code} }}"
    with pytest.raises(shadercc.UnsupportedError, match="a read of 'B', which is writable; use a readonly"):
        translated(source, "hlsl50", "frag")
    translated(source.replace("buffer B", "readonly buffer B"), "hlsl50", "frag")


INDEXED_INPUTS = {
    "vert": """layout(location = 0) in mat4 m;
        void main() { gl_Position = m * vec4(1); mat4 c = m; gl_Position += c[gl_VertexIndex]; }""",
    "frag": """layout(location = 0) in vec4 a; layout(location = 1) in vec4 b;
    layout(location = 0) out vec4 color;
        vec4 pick(vec4 list[2]) { return list[int(gl_FragCoord.x) & 1]; }
        void main() { color = pick(vec4[](a, b)); }""",
    "tese": """layout(quads) in; layout(location = 0) in mat2 m[];
        void main() { mat2 c = m[1];
        gl_Position = c[gl_PrimitiveID].xyxy * gl_TessLevelOuter[gl_PrimitiveID & 3]; }""",
}  # fmt: skip


@pytest.mark.parametrize("stage", INDEXED_INPUTS)
def test_copies_of_inputs_may_be_indexed(stage):
    assert "own_copy" in translated(INDEXED_INPUTS[stage], "hlsl50", stage, control_points=3).code
