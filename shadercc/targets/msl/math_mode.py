"""Finds the shaders that Metal's default, fast math, would get wrong.

Fast math assumes that no value is NaN or infinite, and fuses and reorders arithmetic. Vulkan allows as much,
unless a shader asks for more. One that tests for such a value, or writes one as a literal, plainly does.

    isnan(x / y)        needs safe math, even as a test of the bits
"""

import math

from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import Kind, Value
from shadercc.ir.values import Constant, SpecConstant, Storage
from shadercc.targets.msl.features import KEEPS_SPECIAL_VALUES

_TESTS = (Op.IS_NAN, Op.IS_INF)


def choose_math_mode(shader: Shader) -> None:
    """Runs before any polyfill, whose own tests and literals say nothing about the source."""
    values: set[Value] = {each.initializer for each in shader.globals if each.initializer}
    values |= shader.source_constants
    has_test = not shader.ops.isdisjoint(_TESTS) and any(node.op in _TESTS for node in shader.nodes())
    shader.keeps_special_values = (
        has_test
        or any(KEEPS_SPECIAL_VALUES in each for each in shader.controls)
        or any(map(_has_special_value, values))
    )
    # Metal can mark only the position. Other outputs are invariant if nothing is fused or reordered.
    varyings = (each.varying for each in shader.variables(Storage.OUTPUT))
    shader.has_precise_nodes |= any(each.invariant and each.builtin != "Position" for each in varyings)


def _has_special_value(value: Value) -> bool:
    if isinstance(value, SpecConstant):
        return _has_special_value(value.default)
    if not isinstance(value, Constant):
        return False
    if value.parts:
        return any(map(_has_special_value, value.parts))
    return bool(value.bits) and value.type.kind is Kind.FLOAT and not math.isfinite(value.number)


def needs_safe_math(shader: Shader) -> bool:
    return shader.has_precise_nodes or shader.keeps_special_values
