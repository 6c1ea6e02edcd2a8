"""What is particular to GLSL: its names, the extensions that it requests, and how its code reads."""

import pytest

from tests.support.native import assembled, assert_compiles, translated
from tests.support.shaders import kernel, on_compute_targets, run_ints


@on_compute_targets
def test_any_name_is_safe(gl, target):
    names = [
        "main",
        "float",
        "gl_Position",
        "a__b",
        "x",
        "x",
        "min",
        "1st",
        "*/ #error\n",
        "größe",
        "GL_ES",
        "_",
    ]
    variables = "".join(f"%v{n} = OpVariable %ptr_local Function %int_1\n" for n in range(len(names)))
    sums = "".join(
        f"%l{n} = OpLoad %int %v{n} %s{n + 1} = OpIAdd %int %s{n} %l{n}\n" for n in range(len(names))
    )
    annotations = "".join(f'OpName %v{n} "{name}"\n' for n, name in enumerate(names))
    body = f"{variables} ; code\n%s0 = OpExtInst %int %glsl SMin %int_0 %int_1 {sums}"
    body += f"OpStore %at_0 %s{len(names)}"
    text = kernel(body, annotations=f'{annotations} OpMemberName %Data 0 "length" OpName %Data "buffer"')
    assert run_ints(gl, assembled(text), target, [])[0] == len(names)


@pytest.mark.parametrize("target", ["glsl450", "essl310", "vkglsl"])
def test_subgroup_operations_request_their_extensions(target):
    source = """#extension GL_KHR_shader_subgroup_arithmetic : require
    #extension GL_KHR_shader_subgroup_ballot : require
    layout(binding = 0) buffer Data { uint d; };
    void main() { d = subgroupExclusiveMax(d) + subgroupBallotBitCount(subgroupBallot(d > 1u)); }"""
    result = translated(source, target)
    assert result.reflection.extensions == (
        "GL_KHR_shader_subgroup_arithmetic",
        "GL_KHR_shader_subgroup_ballot",
    )
    assert_compiles(result)


def test_small_types_compile_for_vulkan():
    source = """#extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(binding = 0) buffer Data { u8vec4 b; int16_t s; f16vec2 h; };
    void main() { h = h * 0.1hf + float16_t(s); b = unpack8(packFloat2x16(h)) + uint8_t(200); }"""
    assert_compiles(translated(source, "vkglsl"))


def test_output_reads_like_source():
    source = """layout(binding = 0) buffer Data { float values[]; };
    float weight(float x) { return x > 0.0 && values[0] > x ? x : 0.0; }
    void main() { float sum = 0.0; for (int i = 1; i < 8; i++) { sum += weight(values[i]) * (sum + 2.0); }
    }"""
    assert translated(source, "glsl450").code.partition("\n\nfloat ")[2] == (
        "weight(float x) {\n"
        "    return x > 0.0 && data_block.values[0] > x ? x : 0.0;\n"
        "}\n\n"
        "void main() {\n"
        "    float sum = 0.0;\n"
        "    for (int i = 1; i < 8; i++) {\n"
        "        sum += weight(data_block.values[i]) * (sum + 2.0);\n"
        "    }\n"
        "}\n"
    )
