"""Writes the functions on floats that the old versions lack with those that they have."""

import math
from collections.abc import Callable
from functools import partial, reduce

from shadercc.ir.builder import Builder
from shadercc.ir.departures import Departure
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rule, Rules
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, FLOAT, Kind, Value, Vector
from shadercc.ir.values import Constant
from shadercc.passes.arithmetic.bit_polyfills import PACK_2X16, PACK_4X8
from shadercc.passes.arithmetic.math_polyfills import MATH_POLYFILLS
from shadercc.passes.arithmetic.polyfills import POLYFILLS, as_helper, by_component, select_by_branch
from shadercc.spirv.module import Instruction
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.legacy import features

_NEED_THE_BITS = {
    Op.FREXP: "frexp",
    Op.QUANTIZE_F16: "rounding to 16 bits",
    Op.PACK_HALF_2X16: "half-float packing",
    Op.UNPACK_HALF_2X16: "half-float packing",
}
_SHARED = (Op.NAN_MIN, Op.NAN_MAX, Op.NAN_CLAMP, Op.FMA, Op.DDX_COARSE, Op.DDY_COARSE, Op.FWIDTH_COARSE)


def _truncated(b: Builder, x: Value) -> Value:
    return b.op(Op.MUL, b.op(Op.SIGN, x), b.op(Op.FLOOR, b.op(Op.ABS, x)))


def _rounded(b: Builder, x: Value) -> Value:
    """Rounds halves to even. Adding 0.5 first would round some numbers twice."""
    below = b.op(Op.FLOOR, x)
    past_half = b.op(Op.SIGN, b.op(Op.SUB, b.op(Op.SUB, x, below), 0.5))
    is_odd = b.op(Op.MOD, below, 2)
    return b.op(Op.ADD, below, b.op(Op.STEP, 0.75, b.op(Op.ADD, past_half, b.op(Op.MUL, is_odd, 0.875))))


def _half_exponentials(b: Builder, x: Value) -> tuple[Value, Value]:
    """Halves inside the exponent, so that nothing overflows before the result does."""
    rising, falling = (b.op(Op.EXP, b.op(Op.SUB, each, math.log(2))) for each in (x, b.op(Op.NEG, x)))
    return rising, falling


def _tanh(b: Builder, x: Value) -> Value:
    small = b.op(Op.EXP, b.op(Op.MUL, b.op(Op.ABS, x), -2))
    return b.op(Op.MUL, b.op(Op.SIGN, x), b.op(Op.DIV, b.op(Op.SUB, 1, small), b.op(Op.ADD, 1, small)))


def _is_nan(b: Builder, x: Value) -> Value:
    """Tests twice, since each test is one that some compilers take to be false."""
    is_signed = b.op(Op.OR, b.test(Op.LT, x, 0), b.test(Op.GT, x, 0))
    return b.op(Op.OR, b.test(Op.NE, x, x), b.op(Op.NOT, b.op(Op.OR, is_signed, b.test(Op.EQ, x, 0))))


def _scaled(b: Builder, x: Value, exponent: Value) -> Value:
    """Takes two steps, since 2 to the whole exponent may be out of range when the result is not."""
    power = b.op(Op.CLAMP, b.convert(exponent, FLOAT), -280, 254)
    half = b.op(Op.FLOOR, b.op(Op.MUL, power, 0.5))
    return b.op(Op.MUL, b.op(Op.MUL, x, b.op(Op.EXP2, half)), b.op(Op.EXP2, b.op(Op.SUB, power, half)))


def _modf(b: Builder, node: Node) -> Value:
    x, place = node.args
    whole = b.op(Op.TRUNC, x)
    b.store(place, whole)
    return b.op(Op.SUB, x, whole)


def _determinant(b: Builder, m: Value) -> Value:
    cells = [b.components(column) for column in b.components(m)]

    def minor(column: int, rows: list[int]) -> Value:
        if len(rows) == 1:
            return cells[column][rows[0]]
        terms = [
            b.op(Op.MUL, cells[column][row], minor(column + 1, [e for e in rows if e != row])) for row in rows
        ]
        return reduce(lambda rest, term: b.op(Op.SUB, term, rest), reversed(terms))

    return minor(0, list(range(len(cells))))


def _select(b: Builder, node: Node) -> Value | None:
    if isinstance(node.args[0].type, Vector):
        return b.by_component(node.type, b.select, *node.args)
    return select_by_branch(b, node)


def _on_floats(rule: Rule) -> Rule:
    return lambda b, node: rule(b, node) if node.type.kind is Kind.FLOAT else None


def _refusal(dialect: Dialect, what: str) -> Rule:
    def refuse(_: Builder, node: Node) -> None:
        raise features.refuse_as_too_old(dialect, node.origin, f"{what}, which needs the bits of a float")

    return refuse


def _bitcast(dialect: Dialect, b: Builder, node: Node) -> Value | None:
    are_integers = node.type.is_integer and node.args[0].type.is_integer
    return None if are_integers else _refusal(dialect, "this bit cast")(b, node)


def function_rules(dialect: Dialect) -> Rules:
    helpers: dict[Op, tuple[str, Callable[..., Value]]] = {
        Op.TRUNC: ("truncated", _truncated),
        Op.ROUND: ("rounded", _rounded),
        Op.ROUND_EVEN: ("rounded", _rounded),
        Op.SINH: ("hyperbolic_sine", lambda b, x: b.op(Op.SUB, *_half_exponentials(b, x))),
        Op.COSH: ("hyperbolic_cosine", lambda b, x: b.op(Op.ADD, *_half_exponentials(b, x))),
        Op.TANH: ("hyperbolic_tangent", _tanh),
        Op.IS_NAN: ("is_nan", _is_nan),
        Op.IS_INF: ("is_infinite", lambda b, x: b.test(Op.GE, b.op(Op.MUL, b.op(Op.ABS, x), 0.5), 2.0**127)),
        Op.LDEXP: ("scale_by_exponent", _scaled),
        Op.DETERMINANT: ("determinant_of", _determinant),
    }
    rules: dict[Op, Rule] = {op: as_helper(name, compute) for op, (name, compute) in helpers.items()}
    rules |= {op: MATH_POLYFILLS[op] for op in (Op.ASINH, Op.ACOSH, Op.ATANH, Op.INVERSE)}
    rules |= {op: POLYFILLS[op] for op in _SHARED}
    rules |= {op: _refusal(dialect, what) for op, what in _NEED_THE_BITS.items()}
    rules |= {**PACK_4X8, **PACK_2X16}
    for op in (Op.AND, Op.OR):
        rules[op] = by_component(lambda _, __: True)
    for op in (Op.DDX, Op.DDY, Op.FWIDTH):
        rules[op] = lambda _, node: dialect.require(features.DERIVATIVES, node.origin)
    rules[Op.REM] = _on_floats(POLYFILLS[Op.REM])
    return {**rules, Op.MODF: _modf, Op.SELECT: _select, Op.BITCAST: partial(_bitcast, dialect)}


def check_floats(shader: Shader, dialect: Dialect) -> None:
    """Refuses precise arithmetic, and the constants that have no literal."""
    for variable in shader.globals:
        _check_finite(dialect, variable.initializer, variable.origin)
    for node in shader.nodes():
        for arg in node.args:
            _check_finite(dialect, arg, node.origin)
        if node.precise and node.type.scalar is not BOOL and not node.type.is_integer:
            cause = f"{dialect.target} cannot keep precise arithmetic from being fused"
            shader.depart(Departure.FUSED_ARITHMETIC, node.origin, cause, "use a later version")
        node.precise = node.precise and Departure.FUSED_ARITHMETIC in shader.allowed


def _check_finite(dialect: Dialect, value: Value | None, origin: Instruction | None) -> None:
    if isinstance(value, Constant):
        for part in value.parts:
            _check_finite(dialect, part, origin)
        if value.bits and not math.isfinite(value.number):
            raise features.refuse_as_too_old(dialect, origin, f"the constant {value.number}")
