"""The names of built-in functions on which the languages agree."""

from shadercc.ir.ops import Op


def as_named(*ops: Op) -> dict[Op, str]:
    """Makes the table for functions that have the names of their operations."""
    return {op: op.name.lower() for op in ops}


COMMON_FUNCTIONS = as_named(
    Op.ANY, Op.ALL, Op.TRUNC, Op.ABS, Op.FLOOR, Op.CEIL, Op.MIN, Op.MAX, Op.CLAMP, Op.STEP,
    Op.SIN, Op.COS, Op.TAN, Op.ASIN, Op.ACOS, Op.ATAN, Op.SINH, Op.COSH, Op.TANH,
    Op.POW, Op.EXP, Op.LOG, Op.EXP2, Op.LOG2, Op.SQRT, Op.FWIDTH,
    Op.DOT, Op.LENGTH, Op.DISTANCE, Op.CROSS, Op.NORMALIZE, Op.REFRACT, Op.TRANSPOSE, Op.DETERMINANT,
) | {Op.SMOOTH_STEP: "smoothstep"}  # fmt: skip

ATOMIC_VERBS = {
    Op.ATOMIC_EXCHANGE: "Exchange",
    Op.ATOMIC_COMPARE_EXCHANGE: "CompareExchange",
    Op.ATOMIC_ADD: "Add",
    Op.ATOMIC_MIN: "Min",
    Op.ATOMIC_MAX: "Max",
    Op.ATOMIC_AND: "And",
    Op.ATOMIC_OR: "Or",
    Op.ATOMIC_XOR: "Xor",
}
