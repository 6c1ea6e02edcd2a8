"""HLSL through Slang gives Direct3D's values where Slang alone would not, or is refused with a location."""

import numpy as np
import pytest

import shadercc
from shadercc.verify.runners.hlsl_compilers import ShaderModel, with_slang
from tests.support.cases import case
from tests.support.native import tool
from tests.support.runners.hlsl_sources import counting, floats, key, load, run

pytestmark = pytest.mark.usefixtures("slang")

KERNEL = """RWStructuredBuffer<float> o : register(u0); StructuredBuffer<float> n : register(t1); {}
[numthreads(1, 1, 1)] void main() {{ int one = n[1]; {} }}"""
# Declarations, statements, and expressions with their values. b0, t0, t1 and u1 hold the floats 0, 1, 2...
VALUES = {
    "integer mad": ("", "", {"mad(one + 2, -4, 5)": -7, "mad(uint2(one, 2), 3u, 1u).y": 7}),
    "abs of a uint": ("", "uint big = -one;", {"abs(big) >> 28": 15}),
    "halves round to even": ("", "", {"round(n[2] + 0.5)": 2, "round(n[3] + 0.5)": 4}),
    "dot of long integers": ("", "int64_t2 v = int2(one, 3);", {"int(dot(v, v))": 10}),
    "a matrix of long integers": (
        "",
        "int64_t2x3 m = int64_t2x3(one, 2, 3, 4, 5, 6);",
        {"int(mul(m, int64_t3(1, 10, 100)).y)": 654},
    ),
    "not of a vector": ("", "int2 v = int2(one, 0);", {"(!v).x": 0, "(!v).y": 1, "~(one > 0)": -2}),
    "compound assignment": (
        "",
        "int a = 3 * one; uint2 b = 10; int c = -8; a *= 1.5; b *= 0.5; c /= 0x40000000u;",
        {"a": 4, "b.y": 5, "c": 3},
    ),
    "long shifts": ("static const uint BITS = 32;", "", {"1u << BITS": 1, "3 << 32 + one": 6}),
    "a scalar cast to a struct": (
        "struct T { float2 a[2]; bool b; }; struct S { T t; int c; };",
        "S s = (S)2.5, same = (S)s;",
        {"s.t.a[1].y": 2.5, "s.t.b": 1, "same.c": 2},
    ),
    "zero cast to an array": ("", "float a[3][2] = (float[3][2])0; a[2][one] += 4;", {"a[2][1]": 4}),
    "static variables start at zero": ("static float total[2];", "total[one] += 2;", {"total[1]": 2}),
    "a loop's variable": ("", "int i = 9; { for (int i = 0; i < 2; i++) one += i; one += i; }", {"one": 11}),
    "a loop that never repeats": (
        "",
        """for (int i = 0; i < 3; i++) {
            do { if (n[i] == 1) { one += 10; break; } if (n[i] == 2) continue; one += 100; } while (false);
        }""",
        {"one": 111},
    ),
    "functions that Slang lacks": (
        "",
        "float e, m = frexp(n[12], e);",
        {"m": 0.75, "e": 4, "dst(n[2], n[3]).y": 6, "msad4(0x0100, uint2(0x0A070500, 0), 1).y": 7},
    ),
    "halves in words": ("", "", {"f32tof16(n[1])": 0x3C00, "f16tof32(uint2(one, 0x1234C000)).y": -2}),
    "narrow types have 32 bits": (
        "",
        "half h = n[1] + 4096; min16float m = h; unsigned int u = 3; min16uint w = 70000 * one;",
        {"m": 4097, "u + w": 70003},
    ),
    "hints and enums": (
        "enum Kind { A, B = 5 };",
        "[branch] switch (one) { case 1: one = B; break; }",
        {"one": 5},
    ),
    "booleans in buffers": (
        """struct S { bool a; bool2 b; }; StructuredBuffer<S> s : register(t0);
        RWStructuredBuffer<bool> w : register(u1);""",
        "S first = s[0]; w[2] = !w[3];",
        {"first.a": 0, "first.b.y": 1, "w[2]": 0},
    ),
    "arrays of matrices": (
        "cbuffer C : register(b0) { float2x3 c[2]; row_major float2x3 r[2]; float after; };",
        "",
        {"c[1][1][2]": 21, "r[1][1][2]": 38, "after": 39},
    ),
    "a pragma and a typedef": (
        """typedef column_major float2x2 Columns;
        #pragma pack_matrix(row_major)
        struct S { float2x2 r; Columns c; }; StructuredBuffer<S> s : register(t0);""",
        "S whole = s[1];",
        {"whole.r[0][1]": 9, "whole.c[0][1]": 14},
    ),
    "a member after a struct": (
        """struct S { float2 a; };
        cbuffer C : register(b0) { float x; S s; float y; float z : packoffset(c3.y); };""",
        "",
        {"s.a.y": 5, "y": 6, "z": 13},
    ),
    "the host gives loose globals": ("float a; const float b = 9; float2 c;", "", {"b": 1, "c.y": 3}),
    "a texture buffer": ("tbuffer T : register(t0) { float a; float w[2]; };", "", {"w[1]": 8}),
    "raw buffers": (
        "struct S { float a; float b[2]; }; RWByteAddressBuffer raw : register(u1); ByteAddressBuffer idle;",
        "raw.Store3(36, asuint(float3(-1, -2, -3))); S s = raw.Load<S>(16); raw.Store(64, s);",
        {"asfloat(raw.Load3(12)).z": 5, "raw.Load<float4>(32).w": -3, "raw.Load<float>(72 * one)": 6},
    ),
    "atomics in a raw buffer": (
        "RWByteAddressBuffer raw : register(u1);",
        "uint old; raw.InterlockedMin(0, -one); raw.InterlockedExchange(8, 7u, old);",
        {"asint(raw.Load(0))": -1, "asfloat(old)": 2, "raw.Load(8)": 7},
    ),
}  # fmt: skip


def computed(verifier, declarations, statements, expressions, target="spirv", **options):
    code = statements + "".join(f"o[{at}] = {each};" for at, each in enumerate(expressions))
    module = load(KERNEL.format(declarations, code), "compute", "slang")
    binary = shadercc.translate(module, "spirv", **options).code
    tool("spirv-val", "--scalar-block-layout", "-", stdin=binary)
    buffers = dict.fromkeys(("b0", "t0", "t1", "u1"), counting(64)) | {"u0": bytes(4 * len(expressions))}
    return floats(run(verifier, module, target, "compute", buffers, **options), "u0")


@pytest.mark.parametrize(("declarations", "statements", "values"), VALUES.values(), ids=list(VALUES))
def test_values(verifier, declarations, statements, values):
    assert computed(verifier, declarations, statements, values) == list(values.values())


@pytest.mark.parametrize(("version", "calls"), [(2018, 4), (2021, 2)])
def test_only_hlsl_2018_evaluates_every_operand(verifier, version, calls):
    declarations = "static int calls; int f() { return ++calls; }"
    statements = "bool b = f() < 0 && f() < 0; int c = one ? f() : f();"
    assert computed(verifier, declarations, statements, ["calls"], hlsl_version=version) == [calls]


def test_half_has_16_bits_on_request():
    module = load(KERNEL.format("cbuffer C { half a; min16float b; };", "o[0] = a + b;"), "compute", "slang")
    for has_16_bits, offset in ((False, 4), (True, 2)):
        resources = shadercc.translate(module, "spirv", hlsl_16bit_types=has_16_bits).reflection.resources
        assert next(each for each in resources if each.name == "C").block.members[1].offset == offset


@pytest.mark.parametrize("target", ["spirv", "wgsl"])
def test_counters(verifier, target):
    declarations = """struct E { float a; float b[2]; }; AppendStructuredBuffer<E> added : register(u1);
    uint next(RWStructuredBuffer<float> buffer) { return buffer.IncrementCounter(); }"""
    code = "E e = {1, 2, 3}; added.Append(e); o[next(o)] = 8; o[next(o)] = 9; o[0] = 7;"
    module = load(KERNEL.format(declarations, code), "compute", "slang")
    counts = {f"counter{at}": np.int32(1).tobytes() for at in (0, 1)}
    seen = run(
        verifier, module, target, "compute", {"u0": bytes(12), "u1": bytes(24), "t1": counting(2), **counts}
    )
    assert (floats(seen, "u0"), floats(seen, "u1")) == ([7, 8, 9], [0, 0, 0, 1, 2, 3])
    assert [np.frombuffer(seen.buffers[key(each)], "i4")[0] for each in counts] == [3, 2]


def test_a_counter_that_counts_down(verifier):
    declarations = "ConsumeStructuredBuffer<float> left : register(u1);"
    code = "o[0] = left.Consume(); o[1] = left.Consume(); o[2] = o.DecrementCounter();"
    module = load(KERNEL.format(declarations, code), "compute", "slang")
    counts = {f"counter{at}": np.int32(4).tobytes() for at in (0, 1)}
    buffers = {"u0": bytes(12), "u1": counting(4), "t1": counting(2), **counts}
    assert floats(run(verifier, module, "spirv", "compute", buffers), "u0") == [3, 2, 3]


def test_min_max_and_packed_halves_need_nothing_of_the_driver():
    module = load(KERNEL.format("", "o[0] = f16tof32(f32tof16(min(n[0], n[2])));"), "compute", "slang")
    result = shadercc.translate(module, "spirv")
    assert b"NMin" in tool("spirv-dis", "-", stdin=result.code)
    assert not result.reflection.vulkan_features


def test_locations_and_interpolation():
    source = """struct Inner { float2 uv : UV; uint id : ID; };
    struct Given { float3x2 m : M; Inner inner : OUTER2; noperspective centroid float q : Q; bool b : B; };
    struct Colours { float4 late : SV_Target2; float4 first : SV_Target0; };
    Colours main(Given g, float unused : UNUSED, uint primitive : SV_PrimitiveID) {
        return (Colours)(g.m[2].y + g.inner.uv.x + g.inner.id + g.q + g.b);
    }"""
    result = shadercc.translate(load(source, "fragment", "slang"), "spirv")
    tool("spirv-val", "--target-env", "vulkan1.1", "-", stdin=result.code)
    inputs = {
        e.source_semantic: (e.location, e.interpolation) for e in result.reflection.inputs if not e.builtin
    }
    assert inputs == {
        "M": (0, "smooth"),
        "OUTER2": (3, "smooth"),
        "OUTER3": (4, "flat"),
        "Q": (5, "noperspective"),
        "B": (6, "flat"),
        "UNUSED": (7, "smooth"),
    }
    outputs = {each.source_semantic: each.location for each in result.reflection.outputs}
    assert outputs == {"SV_Target2": 2, "SV_Target0": 0}


def test_patch_constants_have_locations_of_their_own():
    source = """struct Point { float3 b : B; }; struct Patch { float e[3] : SV_TessFactor; float2 a : A; };
    [domain("tri")] float4 main(const OutputPatch<Point, 3> points, Patch patch) : SV_Position {
        return float4(points[1].b, patch.a.x);
    }"""
    reflection = shadercc.translate(load(source, "tessellation_evaluation", "slang"), "spirv").reflection
    inputs = {
        each.source_semantic: (each.location, each.rate) for each in reflection.inputs if not each.builtin
    }
    assert inputs == {"A": (0, "patch"), "B": (1, "vertex")}


def test_min16_inputs_have_reduced_precision():
    module = load("float4 main(min16float4 c : COLOR) : SV_Target { return c; }", "fragment", "slang")
    assert "in mediump vec4" in shadercc.translate(module, "essl300").code


def test_ordinary_hlsl_gives_no_warning():
    source = case("frontends/slang_hlsl/no_warnings.ps.hlsl")
    assert not shadercc.translate(load(source, "fragment", "slang"), "spirv").warnings


def test_an_error_has_the_location_in_the_users_file(tmp_path):
    (tmp_path / "common.hlsli").write_text(
        "#define TWICE(x) (2 * (x))\nhalf f(half x) {\n\treturn  TWICE(x)+lost;\n}\n"
    )
    (tmp_path / "a.ps.hlsl").write_text(
        '#include "common.hlsli"\nfloat4 main() : SV_Target { return f(1); }\n'
    )
    with pytest.raises(shadercc.ShaderError, match="lost") as caught:
        shadercc.load(tmp_path / "a.ps.hlsl", front_end="slang")
    assert (caught.value.file, caught.value.line, caught.value.column) == (
        (tmp_path / "common.hlsli").as_posix(),
        3,
        19,
    )


@pytest.mark.parametrize(
    ("directive", "cause"), [("#error stop here", "stop here"), ('#include "lost.hlsli"', "lost.hlsli")]
)
def test_the_preprocessor_can_fail(directive, cause):
    with pytest.raises(shadercc.ShaderError, match=cause) as caught:
        load(f"\n{directive}\n{KERNEL.format('', '')}", "compute", "slang")
    assert (caught.value.file, caught.value.line) == ("a.hlsl", 2)


REFUSED = {
    "must be row_major": ("cbuffer C { int2x2 @m; };", "o[0] = m[0][1];"),
    "resources in the struct": ("struct S { Texture2D t; }; S @s[2];", ""),
    "bit field": ("struct S { uint @a : 4; };", ""),
    "no templates": ("@template <typename T> T f(T x) { return x; }", ""),
    "one row or one column": ("cbuffer C { @float3x1 m; };", "o[0] = m[1][0];"),
    "'thin', a matrix of one": ("cbuffer C { row_major int3x1 @thin; };", "o[0] = thin[1][0];"),
    "inherits": ("struct A { int a; }; struct B : A { int b; }; RWStructuredBuffer<B> @w;", "w[0].a = 1;"),
    "by rows in a ByteAddressBuffer": ("ByteAddressBuffer raw;", "o[0] = raw.@Load<int2x2>(0)[0][1];"),
    "is not atomic": ("RWByteAddressBuffer raw;", "uint64_t old; raw.@InterlockedExchange64(0, 1, old);"),
    "write 0.1L or 0.1f": ("", "double d = 0.5 * one * @0.1; o[0] = d;"),
    "write 1e100L": ("", "double d = one * @1e100; o[0] = d;"),
    "write 1ll": ("", "uint64_t bit = (1 << 20) + (@1 << 40); o[0] = bit;"),
    "can cast only 0": ("", "struct Local { float a, b; }; Local l = @(Local)1;"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_repaired_is_refused_at_its_location(cause):
    """In each source, @ marks the location that the error must have."""
    source = KERNEL.format(*REFUSED[cause])
    before = source.partition("@")[0].split("\n")
    with pytest.raises(shadercc.UnsupportedError, match=cause) as caught:
        load(source.replace("@", ""), "compute", "slang")
    assert (caught.value.line, caught.value.column) == (len(before), len(before[-1]) + 1)


def test_literals_have_64_bits_by_their_suffix_or_by_their_place(verifier):
    body = """double d = -0.1; double2 v = double2(max(1, 2), 0.1); uint64_t bit = 1ll << 40;
    o[0] = (one * 0.1L - 0.1f) * 1e9L; o[1] = (-d * one - 0.1f) * 1e9L; o[2] = (v.y * one - 0.1f) * 1e9L;
    o[3] = bit * one;"""
    module = load(KERNEL.format("", body), "compute", "slang")
    seen = run(verifier, module, "spirv", "compute", {"u0": bytes(16), "t1": counting(2)})
    assert floats(seen, "u0") == pytest.approx([*[(0.1 - float(np.float32(0.1))) * 1e9] * 3, 2**40])


def test_verify_reads_arrays_of_matrices_in_both_orders():
    declarations = "cbuffer C : register(b0) { column_major float2x3 c[2]; row_major float2x3 r[2]; };"
    binary = with_slang(
        KERNEL.format(declarations, "o[0] = c[1][0].x + r[1][0].x;"), "compute", ShaderModel("hlsl60")
    )
    text = tool("spirv-dis", "-", stdin=binary).decode()
    assert "%type_C 0 RowMajor" in text and "%type_C 1 ColMajor" in text  # SPIR-V's columns are HLSL's rows


@pytest.mark.parametrize(
    "options",
    [{"vulkan_version": 1.0}, {"vulkan_version": 1.3}, {"debug_info": True}, {"optimize": True}],
    ids=str,
)
def test_the_repairs_hold_under_other_options(verifier, options):
    declarations = """tbuffer T : register(t0) { float w[2]; }; RWByteAddressBuffer raw : register(u1);
    struct S { bool b; float2x2 m[2]; }; ConstantBuffer<S> s : register(b0); static float total;"""
    values = {"w[1]": 4, "raw.Load<float2>(8).y": 3, "whole.m[1][0][1]": 16, "total": 0}
    assert computed(verifier, declarations, "S whole = s;", values, **options) == list(values.values())


def test_verify_does_not_compare_a_counter_that_it_cannot_bind(verifier):
    module = load(KERNEL.format("", "o[o.IncrementCounter() % 2] = 5;"), "compute", "slang")
    verdict = verifier.verify(module, "hlsl60")
    assert verdict.outcome == "not comparable" and "counter" in str(verdict)
