"""Extensions that the lift lowers for every target: integer dot products and subgroup rotation."""

import struct

import pytest

from tests.support.native import spirv
from tests.support.samples.snippets import extensions
from tests.support.shaders import assert_same, kernel_1_4, run_ints

EVERY_TARGET = ["vkglsl", "glsl450", "essl310", "hlsl60", "msl30", "wgsl"]

EDGES = [0x7F7F7F7F, 0x80808080, 0xFFFFFFFF, 0x01FE7F80]
DOTS = """OpCapability DotProduct OpCapability DotProductInput4x8BitPacked OpCapability DotProductInputAll
OpExtension "SPV_KHR_integer_dot_product\""""


def dot(form, left, right, accumulator):
    def parts(word, is_signed):
        return struct.unpack("4b" if is_signed else "4B", struct.pack("<I", word))

    is_signed = form[0] == "S"
    total = sum(a * b for a, b in zip(parts(left, is_signed), parts(right, form[:2] == "SD"), strict=True))
    if "AccSat" in form:
        start = -(2**31) * is_signed
        total = min(max(total + (accumulator - start) % 2**32 + start, start), start + 2**32 - 1)
    return (total + 2**31) % 2**32 - 2**31


FORMS = [f"{kind}Dot{end}" for kind in ("S", "U", "SU") for end in ("", "AccSat")]


@pytest.mark.parametrize("form", FORMS)
def test_packed_dot_products_at_the_edges(gl, form):
    loads = "".join(f"%i{n} = OpLoad %int %at_{n} %u{n} = OpBitcast %uint %i{n} " for n in range(8))
    products = "".join(
        f"%d{n} = Op{form} %uint %u0 %u1 {f'%u{n}' * ('Sat' in form)} PackedVectorFormat4x8Bit "
        f"%r{n} = OpBitcast %int %d{n} OpStore %at_{n} %r{n} "
        for n in range(2, 8)
    )
    binary, sums = (
        kernel_1_4(loads + products, capabilities=DOTS),
        [0, 2**31 - 1, 2**31, 2**32 - 1, 2**31 - 9, 5],
    )
    for left, right in zip(EDGES * 2, EDGES + EDGES[1:] + EDGES[:1], strict=True):
        expected = [dot(form, left, right, each) for each in sums]
        assert run_ints(gl, binary, "essl310", [left, right, *sums])[2:] == expected


@pytest.mark.parametrize("target", EVERY_TARGET)
def test_dot_products_on_every_target(verifier, target):
    """The verifier's integers are small, so they are spread over the bytes and towards the limits."""
    lines = []
    for form in FORMS:
        left, right = ("i" if form[0] == "S" else "u"), ("i" if form[:2] == "SD" else "u")
        type, more = "int" if left == "i" else "uint", "AccSat" * ("Sat" in form)
        for limit in ("0x7FFFFFF0u", "0x80000007u", "0xFFFFFFF0u") if more else ("",):
            last = f", {type}({limit} + n)" * bool(more)
            words = f"{type}(a), {'int' if right == 'i' else 'uint'}(b)"
            lines.append(f"out_[{len(lines)}] = uint(dotPacked4x8{more}EXT({words}{last}));")
            vectors = f"{left}vec3(a & 255u, n, 3) {'- 99' * (left == 'i')}, {right}vec3(b >> 24, 7, n)"
            lines.append(f"out_[{len(lines)}] = uint(dot{more}EXT({vectors}{last}));")
    source = f"""{extensions("EXT_integer_dot_product")} layout(binding = 0) buffer B {{ uint n, out_[24]; }};
    void main() {{ uint a = n * 0x7F80C101u, b = n * 0x80FF7F33u; {" ".join(lines)} }}"""
    assert_same(verifier, spirv(source), target)


@pytest.mark.parametrize("target", ["vkglsl", "hlsl60", "msl30", "wgsl"])
def test_subgroup_rotation(verifier, target):
    source = f"""{extensions("KHR_shader_subgroup_rotate")} layout(local_size_x = 8) in;
    layout(binding = 0) buffer B {{ uint by; vec4 values[8]; }};
    void main() {{ uint id = gl_LocalInvocationIndex; vec4 v = values[id];
    values[id] = vec4(subgroupRotate(v.xy, by + 6), subgroupClusteredRotate(v.zw, by, 4)); }}"""
    assert_same(verifier, spirv(source), target)
