"""Computes operations on constants, for specialisation. Float arithmetic is left to the GPU."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from shadercc.ir.ops import COMPARISONS, Op
from shadercc.ir.types import HALF, Kind, Scalar, Type, Vector
from shadercc.ir.values import Constant, composite, constant, from_bits


def _quotient(a: int, b: int) -> int:
    return (abs(a) // abs(b)) * (1 if (a < 0) == (b < 0) else -1) if b else 0


# What SPIR-V leaves undefined, such as division by zero, gives 0.
_RULES: dict[Op, Callable[..., Any]] = {
    Op.NEG: operator.neg,
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.DIV: _quotient,
    Op.REM: lambda a, b: a - b * _quotient(a, b) if b else 0,
    Op.MOD: lambda a, b: a % b if b else 0,
    Op.BIT_NOT: operator.invert,
    Op.BIT_AND: operator.and_,
    Op.BIT_OR: operator.or_,
    Op.BIT_XOR: operator.xor,
    Op.SHL: lambda a, b: a << b if 0 <= b < 64 else 0,
    Op.SHR: lambda a, b: a >> b if 0 <= b < 64 else 0,
    Op.EQ: operator.eq,
    Op.NE: operator.ne,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.GT: operator.gt,
    Op.GE: operator.ge,
    Op.NOT: operator.not_,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.MIN: min,
    Op.MAX: max,
}


def fold(op: Op, type: Type, args: Sequence[Constant]) -> Constant | None:
    if op is Op.SELECT and isinstance(args[0].type, Scalar):
        return args[1] if args[0].bits else args[2]
    if isinstance(type, Vector) and all(arg.type.count == type.count for arg in args):
        parts = [fold(op, type.scalar, [arg.part(index) for arg in args]) for index in range(type.count)]
        folded = [part for part in parts if part is not None]
        return composite(type, folded) if len(folded) == type.count else None
    if not isinstance(type, Scalar) or not args or not all(isinstance(arg.type, Scalar) for arg in args):
        return None
    first = args[0]
    if op is Op.BITCAST:
        return from_bits(type, first.bits)
    if op is Op.CONVERT and (type.kind is Kind.FLOAT) == (first.type.kind is Kind.FLOAT):
        return constant(type, first.number)
    if op is Op.QUANTIZE_F16:
        half = constant(HALF, first.number).number
        return constant(type, math.copysign(0, half) if abs(half) < 2**-14 else half)
    if op in _RULES and (first.type.kind is not Kind.FLOAT or op in COMPARISONS):
        return constant(type, _RULES[op](*(arg.number for arg in args)))
    return None
