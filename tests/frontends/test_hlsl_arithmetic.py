"""HLSL's arithmetic gives Direct3D's values where SPIR-V, DXC or Slang would give others."""

import re

import numpy as np
import pytest

import shadercc
from tests.support import direct3d
from tests.support.native import tool
from tests.support.runners.hlsl_sources import key, load, run

GIVEN = {"zero": 0, "one": 1, "half_": 0.5, "minus": -2.5, "nan": np.nan, "large": 3e9, "count": 33}
INPUT = np.array(list(GIVEN.values()), "f4").tobytes()
TARGETS = ("spirv", "glsl450", "hlsl60", "msl30", "wgsl")

# Expressions and their values.
CONVERSIONS = {
    "(uint)minus": 0,
    "uint3(float3(minus, one, minus * 1e20)).x": 0,
    "uint3(float3(minus, one, minus * 1e20)).y": 1,
    "uint3(float3(minus, one, minus * 1e20)).z": 0,
    "(uint)(float2(-2.5, 1) * 2).x": 0,
    "(uint)(saturate(one) * -255)": 0,
    "(uint)min(abs(one), minus)": 0,
    "(uint)clamp(minus, -4, 4)": 0,
    "(uint)large": 3e9,
    "(int)minus": -2,
}
LIT = {
    "lit(half_, half_, 3).z": 0.125,
    "lit(zero, half_, 2).z": 0.25,
    "lit(minus, half_, 2).z": 0,
    "lit(one, minus, 2).z": 0,
    "dot(lit(half_, minus, 2), float4(1, 10, 100, 1000))": 1006,
    "lit(minus, half_, 2).y": 0,
}
SHIFTS = {
    "(uint)one << (uint)count": 2,
    "(uint)one << 32": 1,
    "(int)minus >> (uint)count": -1,
    "(uint2(8, 8) >> uint2(count, 34)).y": 2,
}
NANS = {
    "isnan(nan)": 1,
    "nan != one": 1,
    "!(nan != one)": 0,
    "(float2(one, nan) != one).y": 1,
    "nan == one": 0,
    "(bool)nan": 1,
    "any(float2(nan, zero))": 1,
    "min(nan, one)": 1,
    "max(one, nan)": 1,
}
# Only Direct3D defines these. An integer's low bits tell the last integer from the last float below it.
EDGES = {
    "(int)nan": 0,
    "(int)-nan": 0,
    "(uint)nan": 0,
    "(int)large & 0xFFFF": 0xFFFF,
    "(int)large": 2**31,
    "(int)-large": -(2**31),
    "(int)(one * 2147483520.0) & 0xFFFF": 0xFF80,
    "(uint)(large * 2) & 0xFFFF": 0xFFFF,
    "(uint)(one * 4294967040.0) & 0xFFFF": 0xFF00,
    "(uint)asfloat(0x7F800000 * (uint)one) >> 16": 0xFFFF,
    "dot(int3(float3(nan, large, minus)) & 255, int3(1, 2, 1000))": 254510,
    "dot(uint3(float3(nan, large * 2, minus)) & 255, uint3(1, 2, 1000))": 510,
    "(uint)(saturate(one) * 1e10) & 0xFFFF": 0xFFFF,
    "(int)(saturate(nan) * 255 + 1.5)": 1,
    "(int)max(large, 0) & 0xFFFF": 0xFFFF,
    "(int)min(-large, 7) >> 16": -0x8000,
    "(int)frac(nan)": 0,
    "saturate(nan)": 0,
    "saturate(float2(large, nan)).y": 0,
    "clamp(nan, -3, 4)": -3,
    "clamp(nan, half_, one)": 0.5,
    "clamp(half_, nan, one)": 0.5,
    "clamp(large, zero, nan)": 3e9,
    "clamp(half_, one, zero)": 0,
    "clamp(half_, 3, 2)": 2,
    "clamp((int)one, (int)count, (int)minus)": -2,
    "clamp((uint)one, (uint)count, 7u)": 7,
    "step(nan, one)": 0,
    "step(one, nan)": 0,
    "dot(step(one, float3(half_, one, nan)), float3(1, 10, 100))": 10,
    "smoothstep(0, 1, nan)": 0,
    "smoothstep(one, zero, half_ / 2)": 0.84375,
    "smoothstep(1, 0, saturate(half_ / 2))": 0.84375,
    "sign(nan)": 0,
    "sign(minus)": -1,
}


def kernel(expressions):
    names = "".join(f"float {name} = asfloat(n.Load({4 * at}));" for at, name in enumerate(GIVEN))
    stores = "".join(f"o.Store({4 * at}, asuint(float({each})));" for at, each in enumerate(expressions))
    return f"""ByteAddressBuffer n : register(t0); RWByteAddressBuffer o : register(u0);
        [numthreads(1, 1, 1)] void main() {{ {names} {stores} }}"""


def check(written, values):
    assert dict(zip(values, np.frombuffer(written, "f4").tolist(), strict=True)) == pytest.approx(
        values, rel=1e-7
    )


def check_target(verifier, front_end, target, values, **options):
    module, buffers = load(kernel(values), "compute", front_end), {"t0": INPUT, "u0": bytes(4 * len(values))}
    check(run(verifier, module, target, "compute", buffers, **options).buffers[key("u0")], values)


def check_direct3d(code, values):
    """`/Gis` keeps FXC from assuming that there are no NaNs."""
    buffers = {("t", 0): INPUT, ("u", 0): bytes(4 * len(values))}
    check(direct3d.dispatch(direct3d.compiled(code, "compute", "hlsl50", "/Gis"), buffers)["u", 0], values)


def test_direct3d_gives_these_values():
    values = CONVERSIONS | LIT | SHIFTS | NANS | EDGES
    check_direct3d(kernel(values), values)


def test_from_hlsl_to_hlsl(hlsl_front_end):
    values = CONVERSIONS | LIT | SHIFTS | NANS | EDGES
    check_direct3d(shadercc.translate(load(kernel(values), "compute", hlsl_front_end), "hlsl50").code, values)


@pytest.mark.parametrize("target", TARGETS)
def test_values(verifier, hlsl_front_end, target):
    """WGSL may assume that there are no NaNs."""
    values = CONVERSIONS | LIT | SHIFTS | (NANS if target != "wgsl" else {})
    check_target(verifier, hlsl_front_end, target, values)


@pytest.mark.parametrize("target", [*TARGETS, "essl310", "vkglsl"])
def test_nans_and_operands_out_of_range(verifier, hlsl_front_end, target):
    check_target(verifier, hlsl_front_end, target, EDGES)


def test_nans_once_optimised(verifier, hlsl_front_end):
    check_target(verifier, hlsl_front_end, "spirv", NANS | EDGES, optimize=True)


@pytest.mark.parametrize("target", TARGETS)
def test_msad4_gives_the_example_in_its_documentation(verifier, hlsl_front_end, target):
    call = "msad4(0xA100B2C3 * (uint)one, uint2(0xD7B0C372, 0x4F57C2A3), uint4(1, 2, 3, 4))"
    values = {f"{call}[{at}]": each for at, each in enumerate((153, 6, 92, 113))}
    check_target(verifier, hlsl_front_end, target, values)


@pytest.mark.parametrize(
    ("expression", "options", "functions"),
    [
        ("(uint)one", {}, {"NMax", "FMin"}),
        ("(uint)one", {"allow": ["unchecked_arithmetic"]}, {"FMax"}),
        ("(uint)saturate(one) + (uint)one", {"hlsl_layout": "vulkan"}, {"FClamp"}),
        ("(uint)(saturate(one) * 255 + 0.5)", {}, {"NClamp"}),
        ("(uint)(saturate(one) * 255 - 3)", {}, {"NClamp", "FMax"}),
        ("(int)floor(clamp(one, -9, 9) / 2)", {}, {"NClamp", "Floor"}),
        ("smoothstep(0.25, 1, saturate(one))", {}, {"NClamp", "SmoothStep"}),
        ("step(0.5, saturate(asuint(one) * 0.25))", {}, {"FClamp", "Step"}),
    ],
)
def test_only_what_needs_a_repair_gets_one(hlsl_front_end, expression, options, functions):
    module = load(kernel([expression]), "compute", hlsl_front_end)
    binary = shadercc.translate(module, "spirv", **options).code
    tool("spirv-val", "-", stdin=binary)
    assert (
        set(re.findall(r"OpExtInst \S+ \S+ (\w+)", tool("spirv-dis", "-", stdin=binary).decode()))
        == functions
    )


def test_ranges_pass_through_a_variable_only_if_nothing_changes_it(verifier, hlsl_front_end):
    text = """void scale(inout float x, float by) { x *= by; }
    int kept(float x) { float a = saturate(x); return a * 255; }
    int assigned(float x) { float a = saturate(x); if (x > 1) a = x; return a; }
    int passed(float x) { float a = saturate(x); scale(a, x); return a; }
    int in_part(float x) { float2 a = saturate(x); a.y = x; return a.y; }"""
    values = {f"{each}(large) & 255": 255 for each in ("kept", "assigned", "passed", "in_part")}
    module = load(text + kernel(values), "compute", hlsl_front_end)
    seen = run(verifier, module, "spirv", "compute", {"t0": INPUT, "u0": bytes(16)})
    check(seen.buffers[key("u0")], values)
    assert shadercc.translate(module, "glsl450").code.count("return to_int(") == 3


def test_repairs_leave_hlsl_plain_and_metal_its_fast_math(hlsl_front_end):
    module = load(kernel(["(int)one + saturate(one) + max(one, step(one, nan))"]), "compute", hlsl_front_end)
    calls = set(re.findall(r"(\w+)\(", shadercc.translate(module, "hlsl60").code))
    assert {each for each in calls if "_" in each and "main" not in each} == set()
    assert shadercc.translate(module, "msl30").reflection.compiler_flags == ()


def test_repairs_keep_half_precision(verifier, hlsl_front_end):
    text = "#define H min16float\nH f(H a, H b, H x) { return smoothstep(a, b, x) + saturate(x); }"
    values = {"f(one, zero, half_ / 2)": 0.84375 + 0.25, "f(zero, one, nan)": 0}
    module = load(text + kernel(values), "compute", hlsl_front_end)
    assert "half smooth_step(half start" in shadercc.translate(module, "msl30").code
    seen = run(verifier, module, "msl30", "compute", {"t0": INPUT, "u0": bytes(8)})
    check(seen.buffers[key("u0")], values)


@pytest.mark.parametrize("target", ["spirv", "vkglsl"])
def test_conversions_of_other_widths(verifier, hlsl_front_end, target):
    values = {
        "(int)((double)large) & 0xFFFF": 0xFFFF,
        "(int)((double)nan)": 0,
        "(uint)((double)minus)": 0,
        "(uint)((uint64_t)(large * large * large) & 0xFFFF)": 0xFFFF,
        "(int)((int64_t)(-large * large * large) >> 48)": -0x8000,
        "(int)(int16_t)large": 0x7FFF,
        "(int)(int16_t)-large": -0x8000,
        "(uint)(uint16_t)large": 0xFFFF,
        "(int)(float16_t)nan": 0,
        "saturate((float16_t)nan)": 0,
        "step((float16_t)one, (float16_t)nan)": 0,
    }
    check_target(verifier, hlsl_front_end, target, values)


def test_a_source_may_have_a_lit_of_its_own(verifier, hlsl_front_end):
    text = "float lit(float a, float b, float c) { return a + b; }" + kernel(["lit(one, half_, one)"])
    seen = run(
        verifier, load(text, "compute", hlsl_front_end), "spirv", "compute", {"t0": INPUT, "u0": bytes(4)}
    )
    check(seen.buffers[key("u0")], {"lit": 1.5})


def test_an_overload_of_lit_leaves_the_intrinsic_right(verifier, hlsl_front_end):
    values = {"lit(one, half_)": 1.5} | LIT
    module = load("float lit(float a, float b) { return a + b; }" + kernel(values), "compute", hlsl_front_end)
    seen = run(verifier, module, "spirv", "compute", {"t0": INPUT, "u0": bytes(4 * len(values))})
    check(seen.buffers[key("u0")], values)


def test_a_call_of_lit_moves_no_message(hlsl_front_end):
    with pytest.raises(shadercc.ShaderError) as caught:
        load("\nfloat4 main() : SV_Target { return lit(1, typo, 2); }", "fragment", hlsl_front_end)
    assert (caught.value.file, caught.value.line, caught.value.column) == ("a.hlsl", 2, 43)
    module = load(
        "\nfloat4 main() : SV_Target { return WaveActiveSum(lit(1, 1, 2)); }", "fragment", hlsl_front_end
    )
    with pytest.raises(shadercc.UnsupportedError, match=r"^a.hlsl:2: "):
        shadercc.translate(module, "hlsl50")
