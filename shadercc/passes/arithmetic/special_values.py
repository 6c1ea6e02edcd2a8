"""Finds the shaders whose NaNs and infinities a compiler must not assume away.

Apple's and Microsoft's compilers assume by default that there are none. Vulkan allows as much, unless a
shader asks for more. One that tests for such a value, or writes one as a literal, plainly does.

    isnan(x / y)        needs strict arithmetic, even as a test of the bits
"""

import math

from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import Kind, Value
from shadercc.ir.values import Constant, SpecConstant

KEEPS_SPECIAL_VALUES = "SignedZeroInfNanPreserve"
_TESTS = (Op.IS_NAN, Op.IS_INF)


def note_special_values(shader: Shader) -> None:
    """Runs before any polyfill, whose own tests and literals say nothing about the source."""
    values: set[Value] = {each.initializer for each in shader.globals if each.initializer}
    values |= shader.source_constants
    has_test = bool(shader.find(*_TESTS))
    shader.keeps_special_values = (
        has_test
        or any(KEEPS_SPECIAL_VALUES in each for each in shader.controls)
        or any(map(_has_special_value, values))
    )


def _has_special_value(value: Value) -> bool:
    if isinstance(value, SpecConstant):
        return _has_special_value(value.default)
    if not isinstance(value, Constant):
        return False
    if value.parts:
        return any(map(_has_special_value, value.parts))
    return bool(value.bits) and value.type.kind is Kind.FLOAT and not math.isfinite(value.number)
