"""The reflection has what FXC and DXC must be told, and nothing that they need not."""

import numpy as np
import pytest

from tests.support import direct3d
from tests.support.native import translated

BUFFERS = """layout(binding = 0) uniform U { float nan, zero, one, large; };
layout(binding = 1) buffer O { float o[]; };"""
GIVEN = np.array([np.nan, 0, 1, 1e20], "f4").tobytes()
HALVES = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
UNSIZED = (
    "#extension GL_EXT_nonuniform_qualifier : require\nlayout(set = 1, binding = 0) uniform sampler2D t[];"
)


def kernel(body, target, declarations=""):
    return translated(f"{declarations}{BUFFERS} void main() {{ {body} }}", target)


def first_result(result, *flags):
    bytecode = direct3d.compiled(result.code, "compute", "hlsl50", *flags)
    written = direct3d.dispatch(bytecode, {("b", 0): GIVEN, ("u", 1): bytes(4)})
    return np.frombuffer(written["u", 1], "f4")[0]


@pytest.mark.parametrize(
    ("declarations", "value", "target", "flag"),
    [
        (HALVES, "float(float16_t(one) * float16_t(zero))", "hlsl62", "-enable-16bit-types"),
        (UNSIZED, "textureLod(t[int(one)], vec2(0), 0).x", "hlsl51", "/enable_unbounded_descriptor_tables"),
    ],
)
def test_the_code_does_not_compile_without_its_flag(declarations, value, target, flag):
    result = kernel(f"o[0] = {value};", target, declarations)
    assert result.reflection.compiler_flags == (flag,)
    assert direct3d.run_compiler(result.code, "compute", target)[0] is None
    assert direct3d.compiled(result.code, "compute", target, flag)


@pytest.mark.parametrize("target", ["hlsl51", "hlsl62"])
def test_plain_code_needs_none_whatever_its_names(target):
    assert (
        kernel("float my_float16_t = one * 2; o[0] = my_float16_t;", target).reflection.compiler_flags == ()
    )


def test_dxc_takes_unsized_arrays_as_they_are():
    result = kernel("o[0] = textureLod(t[int(one)], vec2(0), 0).x;", "hlsl60", UNSIZED)
    assert result.reflection.compiler_flags == ()


def test_fxc_must_be_told_of_a_nan_that_the_shader_makes():
    result = kernel("o[0] = float(isnan(zero / zero));", "hlsl50")
    assert (first_result(result), first_result(result, *result.reflection.compiler_flags)) == (0, 1)


def test_dxc_must_be_told_too():
    result = kernel("float x = large * large; o[0] = float(isnan(x - x));", "hlsl60")
    for flags in ((), result.reflection.compiler_flags):
        listing = direct3d.listing(direct3d.compiled(result.code, "compute", "hlsl60", *flags))
        assert ("fsub" in listing) == bool(flags)


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("o[0] = float(isnan(nan));", 1),
        ("o[0] = float(isinf(one / zero));", 1),
        ("precise float x = (one + large) - large; o[0] = x;", 0),
        ("precise float x = zero / zero; o[0] = float(floatBitsToUint(x) << 1 > 0xFF000000u);", 1),
    ],
)
def test_what_fxc_gets_right_with_no_flag(body, value):
    assert first_result(kernel(body, "hlsl50")) == value
