"""Floating-point and matrix functions, written with simpler ones."""

import math
from collections.abc import Callable
from functools import cache, reduce

from shadercc.ir.builder import Builder
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rule
from shadercc.ir.types import FLOAT, Kind, Scalar, Value, matrix
from shadercc.passes.arithmetic.polyfills import as_helper


def _modulo(b: Builder, x: Value, y: Value) -> Value:
    return b.op(Op.SUB, x, b.op(Op.MUL, y, b.op(Op.FLOOR, b.op(Op.DIV, x, y))))


def _log_with_root(b: Builder, x: Value, addend: int) -> Value:
    return b.op(Op.LOG, b.op(Op.ADD, x, b.op(Op.SQRT, b.op(Op.ADD, b.op(Op.MUL, x, x), addend))))


def _asinh(b: Builder, x: Value) -> Value:
    """Computes it on the magnitude, since for negative x the sum under the logarithm cancels."""
    return b.op(Op.MUL, b.op(Op.SIGN, x), _log_with_root(b, b.op(Op.ABS, x), 1))


def _atanh(b: Builder, x: Value) -> Value:
    return b.op(Op.MUL, b.op(Op.LOG, b.op(Op.DIV, b.op(Op.ADD, 1, x), b.op(Op.SUB, 1, x))), 0.5)


def _face_forward(b: Builder, normal: Value, incident: Value, reference: Value) -> Value:
    dot = b.emit(Op.DOT if normal.type.count > 1 else Op.MUL, normal.type.scalar, reference, incident)
    return b.select(b.test(Op.LT, dot, 0), normal, b.op(Op.NEG, normal))


def _outer_product(b: Builder, column: Value, row: Value) -> Value:
    return b.construct(
        matrix(column.type, row.type.count), [b.op(Op.MUL, column, each) for each in b.components(row)]
    )


def _inverse(b: Builder, m: Value) -> Value:
    """Divides the adjugate by the determinant."""
    cells, everything = [b.components(column) for column in b.components(m)], tuple(range(m.type.count))

    def without(lines: tuple[int, ...], line: int) -> tuple[int, ...]:
        return tuple(each for each in lines if each != line)

    @cache
    def minor(columns: tuple[int, ...], rows: tuple[int, ...]) -> Value:
        if len(rows) == 1:
            return cells[columns[0]][rows[0]]
        terms = [b.op(Op.MUL, cells[columns[0]][row], minor(columns[1:], without(rows, row))) for row in rows]
        return reduce(lambda rest, term: b.op(Op.SUB, term, rest), reversed(terms))

    def cofactor(column: int, row: int) -> Value:
        value = minor(without(everything, column), without(everything, row))
        return b.op(Op.NEG, value) if (column + row) % 2 else value

    adjugate = b.construct(
        m.type, [b.vector([cofactor(row, column) for row in everything]) for column in everything]
    )
    return b.op(Op.MUL, adjugate, b.op(Op.DIV, 1, minor(everything, everything)))


def _is_nan(b: Builder, x: Value) -> Value:
    """Tests the bits, since no compiler assumes that test away."""
    return b.test(Op.GT, b.op(Op.BIT_AND, b.as_kind(x, Kind.UINT), 0x7FFFFFFF), 0x7F800000)


def _is_infinite(b: Builder, x: Value) -> Value:
    return b.test(Op.EQ, b.op(Op.BIT_AND, b.as_kind(x, Kind.UINT), 0x7FFFFFFF), 0x7F800000)


def _by_bits(name: str, test: Callable[[Builder, Value], Value]) -> Rule:
    return as_helper(name, lambda b, x: test(b, b.convert(x, FLOAT)))


def _reflect(b: Builder, incident: Value, normal: Value) -> Value:
    dot = b.emit(Op.DOT if normal.type.count > 1 else Op.MUL, normal.type.scalar, normal, incident)
    return b.op(Op.SUB, incident, b.op(Op.MUL, normal, b.op(Op.MUL, dot, 2)))


def _refract(b: Builder, incident: Value, normal: Value, ratio: Value) -> Value:
    cosine = b.op(Op.MUL, normal, incident)
    k = b.op(
        Op.SUB, 1, b.op(Op.MUL, b.op(Op.MUL, ratio, ratio), b.op(Op.SUB, 1, b.op(Op.MUL, cosine, cosine)))
    )
    bent = b.op(Op.MUL, b.op(Op.ADD, b.op(Op.MUL, ratio, cosine), b.op(Op.SQRT, k)), normal)
    return b.select(b.test(Op.LT, k, 0), 0, b.op(Op.SUB, b.op(Op.MUL, ratio, incident), bent))


def _on_scalars(rule: Rule) -> Rule:
    return lambda b, node: rule(b, node) if isinstance(node.args[0].type, Scalar) else None


SCALAR_GEOMETRY: dict[Op, Rule] = {
    Op.LENGTH: _on_scalars(lambda b, node: b.op(Op.ABS, *node.args)),
    Op.DISTANCE: _on_scalars(lambda b, node: b.op(Op.ABS, b.op(Op.SUB, *node.args))),
    Op.NORMALIZE: _on_scalars(lambda b, node: b.op(Op.SIGN, *node.args)),
    Op.FACE_FORWARD: _on_scalars(as_helper("face_forward", _face_forward)),
    Op.REFLECT: _on_scalars(as_helper("reflected", _reflect)),
    Op.REFRACT: _on_scalars(as_helper("refracted", _refract)),
}
# For targets whose widest float has 32 bits.
CLASSIFY_BY_BITS: dict[Op, Rule] = {
    Op.IS_NAN: _by_bits("is_nan", _is_nan),
    Op.IS_INF: _by_bits("is_infinite", _is_infinite),
}
ANGLES: dict[Op, Rule] = {
    Op.RADIANS: lambda b, node: b.op(Op.MUL, *node.args, math.pi / 180),
    Op.DEGREES: lambda b, node: b.op(Op.MUL, *node.args, 180 / math.pi),
}
MATH_POLYFILLS: dict[Op, Rule] = {
    Op.MOD: as_helper("modulo", _modulo, lambda node: node.type.kind is Kind.FLOAT),
    Op.ASINH: as_helper("inverse_sinh", _asinh),
    Op.ACOSH: as_helper("inverse_cosh", lambda b, x: _log_with_root(b, x, -1)),
    Op.ATANH: as_helper("inverse_tanh", _atanh),
    Op.FACE_FORWARD: as_helper("face_forward", _face_forward),
    Op.REFLECT: as_helper("reflected", _reflect),
    Op.OUTER_PRODUCT: as_helper("outer_product", _outer_product),
    Op.INVERSE: as_helper("inverse_of", _inverse),
    Op.IS_NAN: as_helper("is_nan", _is_nan, lambda node: node.args[0].type.width == 32),
}
