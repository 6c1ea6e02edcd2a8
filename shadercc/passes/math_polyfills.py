"""Floating-point and matrix functions, written with simpler ones."""

from functools import cache, reduce

from shadercc.ir.builder import Builder
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rule
from shadercc.ir.types import Kind, matrix
from shadercc.ir.values import Value
from shadercc.passes.polyfills import as_helper


def _modulo(b: Builder, x: Value, y: Value) -> Value:
    return b.op(Op.SUB, x, b.op(Op.MUL, y, b.op(Op.FLOOR, b.op(Op.DIV, x, y))))


def _log_with_root(b: Builder, x: Value, addend: int) -> Value:
    return b.op(Op.LOG, b.op(Op.ADD, x, b.op(Op.SQRT, b.op(Op.ADD, b.op(Op.MUL, x, x), addend))))


def _asinh(b: Builder, x: Value) -> Value:
    """On the magnitude, since for negative x the sum under the logarithm cancels."""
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
    """The adjugate over the determinant."""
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
    """By its bits, which no compiler assumes away."""
    return b.test(Op.GT, b.op(Op.BIT_AND, b.as_kind(x, Kind.UINT), 0x7FFFFFFF), 0x7F800000)


MATH_POLYFILLS: dict[Op, Rule] = {
    Op.MOD: as_helper("modulo", _modulo, lambda node: node.type.kind is Kind.FLOAT),
    Op.ASINH: as_helper("inverse_sinh", _asinh),
    Op.ACOSH: as_helper("inverse_cosh", lambda b, x: _log_with_root(b, x, -1)),
    Op.ATANH: as_helper("inverse_tanh", _atanh),
    Op.FACE_FORWARD: as_helper("face_forward", _face_forward),
    Op.OUTER_PRODUCT: as_helper("outer_product", _outer_product),
    Op.INVERSE: as_helper("inverse_of", _inverse),
    Op.IS_NAN: as_helper("is_nan", _is_nan, lambda node: node.args[0].type.width == 32),
}
