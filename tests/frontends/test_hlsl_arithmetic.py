"""HLSL's arithmetic gives Direct3D's values where SPIR-V, DXC or Slang would give others."""

import numpy as np
import pytest

import shadercc
from tests.support import direct3d
from tests.support.hlsl_sources import key, load, run
from tests.support.native import tool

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


def kernel(expressions):
    names = "".join(f"float {name} = asfloat(n.Load({4 * at}));" for at, name in enumerate(GIVEN))
    stores = "".join(f"o.Store({4 * at}, asuint(float({each})));" for at, each in enumerate(expressions))
    return f"""ByteAddressBuffer n : register(t0); RWByteAddressBuffer o : register(u0);
        [numthreads(1, 1, 1)] void main() {{ {names} {stores} }}"""


def check(written, values):
    assert dict(zip(values, np.frombuffer(written, "f4").tolist(), strict=True)) == pytest.approx(values)


def check_target(verifier, front_end, target, values, **options):
    module, buffers = load(kernel(values), "compute", front_end), {"t0": INPUT, "u0": bytes(4 * len(values))}
    check(run(verifier, module, target, "compute", buffers, **options).buffers[key("u0")], values)


def check_direct3d(code, values):
    """`-Gis` keeps FXC from assuming that there are no NaNs."""
    buffers = {("t", 0): INPUT, ("u", 0): bytes(4 * len(values))}
    check(direct3d.dispatch(direct3d.compiled(code, "compute", "hlsl50", "-Gis"), buffers)["u", 0], values)


def test_direct3d_gives_these_values():
    values = CONVERSIONS | LIT | SHIFTS | NANS
    check_direct3d(kernel(values), values)


def test_from_hlsl_to_hlsl(hlsl_front_end):
    values = CONVERSIONS | LIT | SHIFTS | NANS | {"(uint)nan": 0, "(uint)(large * 2)": 2**32}
    check_direct3d(shadercc.translate(load(kernel(values), "compute", hlsl_front_end), "hlsl50").code, values)


@pytest.mark.parametrize("target", TARGETS)
def test_values(verifier, hlsl_front_end, target):
    """WGSL may assume that there are no NaNs."""
    values = CONVERSIONS | LIT | SHIFTS | (NANS if target != "wgsl" else {})
    check_target(verifier, hlsl_front_end, target, values)


def test_nans_once_optimised(verifier, hlsl_front_end):
    check_target(verifier, hlsl_front_end, "spirv", NANS, optimize=True)


@pytest.mark.parametrize("target", TARGETS)
def test_msad4_gives_the_example_in_its_documentation(verifier, hlsl_front_end, target):
    call = "msad4(0xA100B2C3 * (uint)one, uint2(0xD7B0C372, 0x4F57C2A3), uint4(1, 2, 3, 4))"
    values = {f"{call}[{at}]": each for at, each in enumerate((153, 6, 92, 113))}
    check_target(verifier, hlsl_front_end, target, values)


@pytest.mark.parametrize(
    ("expression", "layout", "clamps"),
    [
        ("(uint)one", "direct3d", 1),
        ("(uint)one", "vulkan", 0),
        ("(uint)(saturate(one) * 255 + 0.5)", "direct3d", 0),
    ],
)
def test_only_what_may_be_negative_on_direct3d_is_clamped(hlsl_front_end, expression, layout, clamps):
    module = load(kernel([expression]), "compute", hlsl_front_end)
    binary = shadercc.translate(module, "spirv", hlsl_layout=layout).code
    tool("spirv-val", "-", stdin=binary)
    assert tool("spirv-dis", "-", stdin=binary).count(b" FMax ") == clamps


def test_a_source_may_have_a_lit_of_its_own(verifier, hlsl_front_end):
    text = "float lit(float a, float b) { return a + b; }" + kernel(["lit(one, half_)"])
    seen = run(
        verifier, load(text, "compute", hlsl_front_end), "spirv", "compute", {"t0": INPUT, "u0": bytes(4)}
    )
    check(seen.buffers[key("u0")], {"lit": 1.5})


def test_a_call_of_lit_moves_no_message(hlsl_front_end):
    with pytest.raises(shadercc.ShaderError) as caught:
        load("\nfloat4 main() : SV_Target { return lit(1, typo, 2); }", "fragment", hlsl_front_end)
    assert (caught.value.file, caught.value.line, caught.value.column) == ("a.hlsl", 2, 43)
    module = load(
        "\nfloat4 main() : SV_Target { return WaveActiveSum(lit(1, 1, 2)); }", "fragment", hlsl_front_end
    )
    with pytest.raises(shadercc.UnsupportedError, match=r"^a.hlsl:2: "):
        shadercc.translate(module, "hlsl50")
