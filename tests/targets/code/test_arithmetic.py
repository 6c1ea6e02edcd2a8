"""Operations at their edges, checked by running them."""

import math

import pytest

from tests.support.native import assembled, spirv
from tests.support.samples.snippets import BUFFER
from tests.support.shaders import float_bits, kernel, on_compute_targets, plain_and_optimised, run_ints

NAN, INT_MIN = float_bits(math.nan), -(2**31)


def apply(gl, target, instruction, operand, result, pairs):
    """Runs an instruction on up to four pairs of bits. Its operands and result get the given types."""
    finish = "OpSelect %int %r{0} %int_1 %int_0" if result == "bool" else "OpBitcast %int %r{0}"
    body = "".join(
        f"""%x{n} = OpLoad %int %at_{2 * n} %a{n} = OpBitcast %{operand} %x{n}
        %y{n} = OpLoad %int %at_{2 * n + 1} %b{n} = OpBitcast %{operand} %y{n}
        %r{n} = {instruction.format(f"%{result}", f"%a{n}", f"%b{n}")}
        %z{n} = {finish.format(n)} OpStore %at_{2 * n} %z{n}\n"""
        for n in range(len(pairs))
    )
    return run_ints(gl, assembled(kernel(body)), target, [n for pair in pairs for n in pair])[
        : 2 * len(pairs) : 2
    ]


@on_compute_targets
@pytest.mark.parametrize(
    ("instruction", "operand", "result", "pairs", "expected"),
    [
        ("OpSRem {} {} {}", "uint", "uint", [(7, 3), (-7, 3), (7, -3), (-7, -3)], [1, -1, 1, -1]),
        ("OpSMod {} {} {}", "uint", "int", [(-6, 3), (-7, 3), (7, -3), (-7, -3)], [0, 2, -2, -1]),
        ("OpSDiv {} {} {}", "uint", "uint", [(-7, 2)], [-3]),
        ("OpShiftRightLogical {} {} {}", "int", "int", [(-8, 28)], [15]),
        ("OpShiftRightArithmetic {} {} {}", "uint", "uint", [(-8, 2)], [-2]),
        ("OpULessThan {} {} {}", "int", "bool", [(-1, 1), (1, -1)], [0, 1]),
        ("OpSLessThan {} {} {}", "uint", "bool", [(-1, 1), (1, -1)], [1, 0]),
        ("OpExtInst {} %glsl UMin {} {}", "int", "int", [(-1, 1)], [1]),
        ("OpExtInst {} %glsl SMax {} {}", "uint", "uint", [(-1, 1)], [1]),
        ("OpExtInst {} %glsl FindUMsb {}", "int", "int", [(-1, 0), (0, 0)], [31, -1]),
        ("OpExtInst {} %glsl FindSMsb {}", "uint", "uint", [(-1, 0), (-5, 0)], [-1, 2]),
        ("OpBitFieldSExtract {} {} {} %int_4", "uint", "uint", [(0xF0, 4), (0x70, 4)], [-1, 7]),
        ("OpConvertUToF {} {}", "int", "float", [(INT_MIN, 0)], [float_bits(2**31)]),
        ("OpConvertFToS {} {}", "float", "uint", [(float_bits(-3.5), 0)], [-3]),
    ],
)
def test_the_opcode_decides_signedness(gl, target, instruction, operand, result, pairs, expected):
    assert apply(gl, target, instruction, operand, result, pairs) == expected


@on_compute_targets
@pytest.mark.parametrize(
    ("instruction", "pairs", "expected"),
    [
        ("OpFRem {} {} {}", [(-7, 4), (7, -4)], [-3, 3]),
        ("OpFMod {} {} {}", [(-7, 4), (7, -4)], [1, -1]),
        ("OpExtInst {} %glsl NMin {} {}", [(math.nan, 2), (2, math.nan), (1, 2)], [2, 2, 1]),
        ("OpExtInst {} %glsl RoundEven {}", [(2.5, 0), (3.5, 0)], [2, 4]),
        ("OpQuantizeToF16 {} {}", [(1 + 2**-12, 0), (1e-6, 0), (math.inf, 0)], [1, 0, math.inf]),
    ],
)
def test_float_edges(gl, target, instruction, pairs, expected):
    bits = [tuple(map(float_bits, pair)) for pair in pairs]
    assert apply(gl, target, instruction, "float", "float", bits) == list(map(float_bits, expected))


@on_compute_targets
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("OrdNotEqual", [0, 1, 0]),
        ("UnordNotEqual", [1, 1, 0]),
        ("UnordEqual", [1, 0, 1]),
        ("UnordLessThan", [1, 1, 0]),
        ("UnordGreaterThanEqual", [1, 0, 1]),
    ],
)
def test_comparisons_with_nan(gl, target, name, expected):
    one, two = float_bits(1), float_bits(2)
    assert (
        apply(gl, target, f"OpF{name} {{}} {{}} {{}}", "float", "bool", [(NAN, one), (one, two), (one, one)])
        == expected
    )


@on_compute_targets
def test_literals_keep_their_bits(gl, target):
    bits = [0x7F800000, 0x80000000, 0x7F7FFFFF, 0x00800000, 0x3DCCCCCD, 0x4B800001]
    declarations = "".join(f"%c{n} = OpConstant %float !{each}\n" for n, each in enumerate(bits))
    declarations += f"%least = OpConstant %int {INT_MIN} %minus = OpConstant %int -5"
    body = "".join(f"%b{n} = OpBitcast %int %c{n} OpStore %at_{n} %b{n}\n" for n in range(len(bits)))
    body += "OpStore %at_6 %least %plus = OpSNegate %int %minus OpStore %at_7 %plus"
    found = run_ints(gl, assembled(kernel(body, declarations)), target, [])
    assert [each % 2**32 for each in found] == [*bits, 2**31, 5]


@on_compute_targets
def test_a_signed_atomic_on_memory_that_is_unsigned(gl, target):
    body = "%old = OpAtomicUMax %int %at_0 %int_1 %int_0 %int_5 OpStore %at_2 %old\n"
    body += "%was = OpAtomicUMin %int %at_1 %int_1 %int_0 %int_5 OpStore %at_3 %was"
    assert run_ints(gl, assembled(kernel(body)), target, [-1, -1])[:4] == [-1, 5, -1, -1]


@on_compute_targets
@plain_and_optimised
@pytest.mark.parametrize(
    ("code", "before", "after"),
    [
        (
            "d[3] = d[0] - (d[1] - d[2]); d[4] = d[0] / (d[1] * d[2]); d[5] = -(-d[0]);",
            [60, 5, 3],
            [58, 4, 60],
        ),
        (
            "d[3] = (d[0] | d[1]) & d[2]; d[4] = d[0] << (d[1] >> 1); d[5] = ~(d[0] + 1);",
            [1, 4, 6],
            [4, 4, -3],
        ),
        # In ES, bitCount is declared lowp.
        (
            "d[3] = bitCount(d[0]) * 100000; d[4] = findMSB(d[1]) << 20; d[5] = findLSB(d[2]);",
            [7, 4, 0],
            [300000, 2 << 20, -1],
        ),
        (
            "uint c, h, l; d[3] = int(uaddCarry(uint(d[0]), uint(d[1]), c) + c);"
            "umulExtended(uint(d[0]), uint(d[1]), h, l);"
            "d[4] = int(h); d[5] = int(l);",
            [-1, 3, 0],
            [3, 2, -3],
        ),
        (
            "int e; float w; float m = frexp(float(d[0]), e); d[3] = e; d[4] = int(ldexp(m, d[1]));"
            "d[5] = int(modf(float(d[2]) / 4.0, w) * 100.0); d[5] += int(w);",
            [48, 3, 9],
            [6, 6, 27],
        ),
        (
            "ivec3 v = mix(ivec3(1, 2, 3), ivec3(4, 5, 6), lessThan(ivec3(d[0], d[1], d[2]), ivec3(0)));"
            "d[3] = v.x; d[4] = v.y; d[5] = v.z;",
            [-1, 1, -1],
            [4, 2, 6],
        ),
        (
            "mat2x3 m = mat2x3(d[0], 2, 3, 4, 5, 6); d[3] = int((m * vec2(1, 10)).z);"
            "d[4] = int((vec3(1, 10, 100) * m).x);"
            "d[5] = int((transpose(m) * m)[1][0]);",
            [1, 0, 0],
            [63, 321, 32],
        ),
    ],
    ids=[
        "association",
        "bit operators",
        "narrow built-ins",
        "carries",
        "frexp and modf",
        "vector select",
        "matrices",
    ],
)
def test_expressions(gl, prepare, target, code, before, after):
    assert run_ints(gl, prepare(spirv(f"{BUFFER} void main() {{ {code} }}")), target, before)[3:6] == after


@pytest.mark.parametrize("target", ["glsl450", "vkglsl"])
def test_64_bit_types(gl, target):
    source = f"""#extension GL_ARB_gpu_shader_int64 : require
    {BUFFER} void main() {{
        int64_t wide = int64_t(d[0]) * 4294967297l;
        d[1] = int(wide >> 32); d[2] = int(uint64_t(uint(d[0])) >> 31);
        uvec2 bits = unpackDouble2x32(double(d[0]) * 0.1lf); d[3] = int(bits.x); d[4] = int(bits.y);
    }}"""
    assert run_ints(gl, spirv(source), target, [-1])[:5] == [
        -1,
        -2,
        1,
        0x9999999A - 2**32,
        0xBFB99999 - 2**32,
    ]


def test_full_precision_operations_on_medium_precision_values(gl):
    body = """%narrow = OpVariable %ptr_local Function ; code
    %given = OpLoad %int %at_0 OpStore %narrow %given
    %x = OpLoad %int %narrow %square = OpIMul %int %x %x OpStore %at_1 %square"""
    annotations = 'OpName %narrow "narrow" OpDecorate %narrow RelaxedPrecision OpDecorate %x RelaxedPrecision'
    binary = assembled(kernel(body, annotations=annotations))
    assert "mediump int narrow" in gl.translate(binary, "essl310").code
    assert run_ints(gl, binary, "essl310", [1000])[1] == 1000000


@pytest.mark.parametrize("target", ["glsl330", "essl300"])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("bitCount(i), findLSB(i), findMSB(i), findMSB(uint(i))", [29, 2, 3, 31]),
        (
            "findLSB(i + 12), findMSB(i + 11), bitfieldReverse(i) >> 24, bitfieldExtract(i, 1, 4)",
            [-1, -1, 0x2F, -6],
        ),
        (
            "bitfieldExtract(uint(i), 28, 4), bitfieldInsert(i, 5, 4, 28),"
            "bitfieldExtract(i, 0, i + 12), bitfieldInsert(1, i, 0, 32)",
            [15, 84, 0, -12],
        ),
        ("high(i, 1 << 30), frexp(float(i), e), e, ldexp(3.0, i)", [-3, -0.75, 4, 3 / 4096]),
        ("unpackSnorm4x8(uint(i) << 29) + unpackUnorm4x8(uint(i)).yzwy", [1, 1, 1, 0]),
        (
            "packUnorm4x8(vec4(1, 0.2, i, 0)), packSnorm4x8(vec4(i, 1, 0, 0)),"
            "packSnorm2x16(vec2(i, 0)), unpackUnorm2x16(uint(i)).y",
            [0x33FF, 0x7F81, 0x8001, 1],
        ),
    ],
    ids=["counts", "edges", "fields", "exponents", "unpacking", "packing"],
)
def test_functions_that_old_versions_lack(gl, target, expression, expected):
    source = f"""layout(location = 0) out vec4 color;
    int high(int a, int b) {{ int h, l; imulExtended(a, b, h, l); return h; }}
    void main() {{ int e, i = int(gl_FragCoord.x) - 12; color = vec4({expression}); }}"""
    assert gl.draw(spirv(source, "frag"), target, size=(1, 1))[0, 0].tolist() == expected
