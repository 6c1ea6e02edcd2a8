"""HLSL's functions, signatures and registers. It runs through DXC on Vulkan."""

import re
from dataclasses import replace

import pytest

import shadercc
from tests.support import direct3d
from tests.support.cases import expanded_case
from tests.support.native import spirv, translated
from tests.support.samples.control_flow import (
    FROM_ASSEMBLY,
    FROM_GLSL,
    assembly_with_inputs,
    glsl_with_inputs,
)
from tests.support.samples.snippets import BUFFER, FUNCTIONS, SUBGROUPS, extensions
from tests.support.shaders import plain_and_optimised

OUT = "layout(location = 0) out vec4 color;"


def assert_same(verifier, binary, target="hlsl51"):
    assert str(verifier.verify(shadercc.loads(binary), target)).startswith("same")


@pytest.mark.parametrize("target", ["hlsl50", "hlsl60"])
@pytest.mark.parametrize("name", FROM_GLSL)
def test_control_flow(on_direct3d_11, name, target):
    assert_same(on_direct3d_11, glsl_with_inputs(name), target)


@pytest.mark.parametrize("name", FROM_ASSEMBLY)
def test_phis(on_direct3d_11, name):
    assert_same(on_direct3d_11, assembly_with_inputs(name), "hlsl50")


@plain_and_optimised
@pytest.mark.parametrize("expression", FUNCTIONS.values(), ids=list(FUNCTIONS))
@pytest.mark.parametrize("target", ["hlsl50", "hlsl60"])
def test_functions(on_direct3d_11, target, prepare, expression):
    source = (
        f"layout(binding = 0) buffer B {{ mat4 m; vec4 v, r; }}; void main() {{ r = vec4({expression}); }}"
    )
    assert_same(on_direct3d_11, prepare(spirv(source)), target)


def test_waves(verifier):
    source = expanded_case("targets/hlsl/operations/waves.comp")
    assert_same(verifier, spirv(source), "hlsl60")


@pytest.mark.parametrize("target", ["hlsl50", shadercc.Target("hlsl60", flip_y=True)], ids=str)
def test_vertex_inputs_outputs_and_draw_parameters(verifier, target):
    source = """layout(location = 2) in mat2 m; layout(location = 5) in ivec3 ids;
    layout(location = 1) out vec2 a[2]; layout(location = 4, component = 1) flat out int b;
    layout(push_constant) uniform P { float scale; vec2 shift; } p;
    void main() {
        gl_Position = vec4(m * p.shift * p.scale, 0, 1); a = vec2[2](m[1], ids.zy);
        b = gl_VertexIndex * 100 + gl_InstanceIndex;
    }"""
    assert_same(verifier, spirv(source, "vert"), target)


def test_fragment_built_ins_and_a_kill_that_ends_a_loop(verifier):
    source = """layout(location = 2) out vec4 color;
    void check(int i) { if (i > int(gl_FragCoord.x)) discard; }
    void main() {
        for (int i = 0; gl_FragCoord.y < 2.0; i++) check(i);
        color = gl_FragCoord + float(gl_FrontFacing); gl_FragDepth = gl_FragCoord.w / 2;
    }"""
    assert_same(verifier, spirv(source, "frag"), "hlsl50")
    assert re.search(r"check\(i\);\s+if \(killed\) \{[^}]*break;", translated(source, "hlsl50", "frag").code)


def signature(code, struct):
    return re.findall(r"(\w+) \w+ : (\w+);", code.partition(f"struct {struct} ")[2].partition("};")[0])


def test_signatures_line_up_whatever_the_fragment_shader_uses():
    vertex = """layout(location = 3) in vec3 normal; layout(location = 0) out vec2 a;
    layout(location = 1) out float b;
    layout(location = 2) out vec3 c; void main() { c = normal; gl_Position = vec4(1);
    gl_ClipDistance[4] = 1; }"""
    fragment = f"layout(location = 2) in vec3 c; {OUT} void main() {{ color = vec4(c, gl_FrontFacing); }}"
    result = translated(vertex, "hlsl50", "vert", vertex_semantics={3: "NORMAL0"})
    written, read = (
        signature(result.code, "StageOutput"),
        signature(translated(fragment, "hlsl50", "frag").code, "StageInput"),
    )
    assert (
        written[:4]
        == read[:4]
        == [("float4", "SV_Position"), *(("float4", f"TEXCOORD{n}") for n in range(3))]
    )
    assert written[4:] == [("float4", "SV_ClipDistance0"), ("float", "SV_ClipDistance1")]
    assert signature(result.code, "StageInput") == [("float3", "NORMAL0")]
    assert [each.semantic for each in result.reflection.inputs] == ["NORMAL0"]


def test_dual_source_blending_uses_the_second_target():
    source = f"{OUT} layout(location = 0, index = 1) out vec4 more; void main() {{ color = more = vec4(1); }}"
    assert [name for _, name in signature(translated(source, "hlsl50", "frag").code, "StageOutput")] == [
        "SV_Target0",
        "SV_Target1",
    ]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("hlsl51", ["u0 0", "t0 1", "s0 1", "t1 1", "t0 2", "s0 2", "b0 0"]),
        ("hlsl50", ["u1 None", "t0 None", "s0 None", "t1 None", "t2 None", "s1 None", "b0 None"]),
    ],
)
def test_registers(target, expected):
    source = f"""layout(set = 0, binding = 0) buffer A {{ float a; }};
    layout(set = 1, binding = 0) uniform sampler2D t;
    layout(set = 1, binding = 1) readonly buffer B {{ float b; }};
    layout(set = 2, binding = 0) uniform sampler2D u;
    layout(push_constant) uniform P {{ float p; }}; {OUT}
    void main() {{ color = texture(t, vec2(b)) + texture(u, vec2(p)) * a; }}"""
    slots = [slot for each in translated(source, target, "frag").reflection.resources for slot in each.slots]
    assert [f"{slot.register}{slot.binding} {slot.set}" for slot in slots] == expected


def test_vector_logic_needs_neither_hlsl_2018_nor_2021():
    source = (
        "layout(binding = 0) buffer B { vec2 v; }; void main() { v = mix(v, v.yx, lessThan(v, vec2(0))); }"
    )
    code = translated(source, "hlsl60").code
    assert "select(" not in code
    assert re.findall(r"(\.\w+) \?", code) == [".x", ".y"]


@pytest.mark.parametrize(
    ("source", "target", "remedy"),
    [
        (f"{SUBGROUPS} {BUFFER} void main() {{ d[0] = subgroupAdd(d[1]); }}", "hlsl51", "hlsl60"),
        (
            f"#extension GL_EXT_shader_explicit_arithmetic_types : require\n{BUFFER}"
            "void main() { d[0] = int(float16_t(d[1])); }",
            "hlsl61",
            "hlsl62",
        ),
        (
            "layout(binding = 0) buffer B { int x; } b[65]; void main() { b[b[0].x].x = 1; }",
            "hlsl50",
            "hlsl51",
        ),
        ("layout(binding = 70) buffer B { int x; }; void main() { x = 1; }", "hlsl50", "hlsl51"),
    ],
    ids=["waves", "halves", "indexing", "registers"],
)
def test_features_are_gated_on_their_shader_model(source, target, remedy):
    with pytest.raises(shadercc.UnsupportedError, match=remedy):
        translated(source, target)
    assert "void main(" in translated(source, remedy).code


def test_a_flat_input_that_asks_for_each_sample():
    source = f"layout(location = 0) flat sample in vec2 uv; {OUT} void main() {{ color = uv.xyxy; }}"
    code = translated(source, "hlsl50", "frag").code
    assert "nointerpolation float4 uv" in code
    assert "SV_SampleIndex" in code


INTERPOLATIONS = {
    "centroid": ("interpolateAtCentroid(p)", r"eval_centroid \S+, v1"),
    "sample": ("vec4(interpolateAtSample(p.y, 2))", r"eval_sample_index \S+, v1.y+, l\(2\)"),
    "offset": ("interpolateAtOffset(p, vec2(0.25, -0.5))", r"eval_snapped \S+, v1.xyzw, l\(4, *-8"),
    "indexed": ("interpolateAtCentroid(list[at]).xyxy", r"(?s)eval_centroid \S+, v2.*eval_centroid \S+, v3"),
}


@pytest.mark.parametrize(("expression", "instruction"), INTERPOLATIONS.values(), ids=list(INTERPOLATIONS))
def test_explicit_interpolation(expression, instruction):
    """DXC cannot compile these to SPIR-V, so the test inspects FXC's instructions."""
    source = f"""layout(location = 0) in vec4 p; layout(location = 1) in vec2 list[2];
    layout(location = 3) flat in int at; {OUT} void main() {{ color = {expression}; }}"""
    translated(source, "hlsl60", "frag")
    bytecode = direct3d.compiled(translated(source, "hlsl50", "frag").code, "fragment", "hlsl50")
    assert re.search(instruction, direct3d.disassembled(bytecode))


@pytest.mark.parametrize("target", ["hlsl50", "hlsl60", "hlsl68"])
def test_a_depth_comparison_with_zero_gradients_is_at_level_zero(verifier, target):
    source = f"""layout(binding = 0) uniform sampler2DArrayShadow map; layout(location = 0) in vec4 p; {OUT}
    void main() {{ color = vec4(textureGrad(map, p / 4, vec2(0), vec2(0))); }}"""
    assert_same(verifier, spirv(source, "frag"), target)


def test_64_bit_atomics_need_model_6_6():
    source = f"""{extensions("EXT_shader_atomic_int64", "ARB_gpu_shader_int64", "EXT_shader_image_int64")}
    layout(binding = 0) buffer B {{ uint64_t key; int64_t least; }}; shared uint64_t total;
    layout(binding = 1, r64ui) uniform u64image2D depths;
    void main() {{
        total = atomicCompSwap(key, 1ul, 2ul); atomicMin(least, -5l);
        key = atomicAdd(total, 1ul << 40) + imageAtomicMax(depths, ivec2(0), key);
    }}"""
    code = translated(source, "hlsl66").code
    for call in (".InterlockedCompareExchange64(", ".InterlockedMin64(", "RWTexture2D<uint64_t>"):
        assert call in code
    assert re.search(r"int64_t old\w* = .*\s+\w+\.InterlockedMin64\(8u, int64_t", code)
    with pytest.raises(shadercc.UnsupportedError, match="use hlsl66 or later"):
        translated(source, "hlsl65")


def test_doubles_are_classified_by_their_bits(verifier):
    source = """layout(binding = 0) buffer B { uvec2 bits[4]; uint kinds[4]; };
    void main() {
        bits = uvec2[](uvec2(1, 0xFFF00000), uvec2(0, 0x7FF00000), uvec2(-1, 0x7FEFFFFF), uvec2(-1));
        for (int i = 0; i < 4; i++) {
            double x = packDouble2x32(bits[i]); kinds[i] = uint(isnan(x)) + 2 * uint(isinf(x));
        }
    }"""
    assert_same(verifier, spirv(source), "hlsl60")


def test_verify_uses_slang_where_dxc_is_absent(verifier, monkeypatch):
    module = shadercc.loads(spirv(f"{BUFFER} void main() {{ d[0] = 7; }}"))
    result = shadercc.translate(module, "hlsl60")
    only_dxc = replace(result, code=f"#ifndef __hlsl_dx_compiler\n#error not DXC\n#endif\n{result.code}")
    assert str(verifier.verify(module, "hlsl60", translation=only_dxc)) == "same"
    monkeypatch.setenv("SHADERCC_DXC", "nowhere")
    with type(verifier)() as without_dxc:
        assert str(without_dxc.verify(module, "hlsl60")) == "same"
        assert "not DXC" in str(without_dxc.verify(module, "hlsl60", translation=only_dxc))
