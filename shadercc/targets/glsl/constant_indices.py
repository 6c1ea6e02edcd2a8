"""Clamps the indices that a GLSL compiler can compute, since it rejects one out of range even in dead code.

if (N > 2) { x = a[N]; }        if (N > 2) { x = a[clamp(N, 0, 1)]; }

The host may set a specialisation constant later, so its default decides nothing.
"""

from shadercc.ir.builder import Builder, length_of, part_type
from shadercc.ir.effects import HAS_EFFECTS
from shadercc.ir.nodes import Node
from shadercc.ir.ops import PLACES, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import Array, Kind, Scalar, Type, Value
from shadercc.ir.values import Constant, SpecConstant, constant, zero

_DEEPEST = 16  # an expression that is deeper gets a temporary, which is no constant


def is_constant_expression(value: Value, depth: int = 0) -> bool:
    """Returns whether a value is one in GLSL, if it is written out in one expression."""
    if not isinstance(value, Node):
        return isinstance(value, Constant | SpecConstant)
    is_pure = value.op not in PLACES and (value.op not in HAS_EFFECTS or value.op is Op.INTRINSIC)
    if not is_pure or value.name or value.is_statement or not value.args or depth > _DEEPEST:
        return False
    return all(is_constant_expression(each, depth + 1) for each in set(value.args))


def clamp_constant_indices(has_macros: bool) -> Rules:
    """With `has_macros`, specialisation constants are plain constants to the compiler."""

    def clamp(builder: Builder, node: Node) -> None:
        type = node.args[0].type
        for at, index in enumerate(node.args[1:], 1):
            is_fixed = not (isinstance(type, Array) and type.specialised)
            is_safe = isinstance(index, Constant) and index.bits < type.count and is_fixed
            if not is_safe and is_constant_expression(index):
                node.args[at] = _in_range(builder, index, type, has_macros)
            type = part_type(type, index)

    return dict.fromkeys((Op.ACCESS, Op.EXTRACT), clamp)


def _in_range(builder: Builder, index: Value, type: Type, has_macros: bool) -> Value:
    is_specialised = isinstance(type, Array) and type.specialised is not None
    if not isinstance(index.type, Scalar) or (isinstance(index, SpecConstant) and not has_macros):
        return index
    if isinstance(index, Constant):
        if index.integer <= 0:
            return index if index.is_zero else zero(index.type)
        if not type.count or (is_specialised and not has_macros):
            return index
        if not is_specialised:
            return constant(index.type, type.count - 1)
    is_signed = index.type.kind is Kind.SINT and not isinstance(index, Constant)
    if not type.count:
        return builder.op(Op.MAX, index, 0) if is_signed else index
    last: Value = constant(index.type, type.count - 1)
    if isinstance(type, Array) and is_specialised:
        last = builder.op(Op.SUB, builder.convert(length_of(type), index.type), 1)
    return builder.op(Op.CLAMP, index, 0, last) if is_signed else builder.op(Op.MIN, index, last)
