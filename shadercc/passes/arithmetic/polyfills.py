"""Operations written with simpler ones. A target picks the ones that it lacks."""

from collections.abc import Callable
from functools import partial

from shadercc.ir.builder import Builder, Operand
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rule
from shadercc.ir.types import FLOAT, INT, UINT, Array, Kind, Matrix, Struct, Value, Vector, vector
from shadercc.ir.values import constant


def as_helper(name: str, compute: Callable[..., Value], when: Callable[[Node], bool] | None = None) -> Rule:
    """Makes a rule that calls a support function. `compute` takes a builder and the operands."""

    def rule(builder: Builder, node: Node) -> Value | None:
        return (
            None if when and not when(node) else builder.helper(name, partial(compute, builder), *node.args)
        )

    return rule


def _remainder(b: Builder, x: Value, y: Value) -> Value:
    quotient = b.op(Op.DIV, x, y)
    return b.op(Op.SUB, x, b.op(Op.MUL, y, quotient if x.type.is_integer else b.op(Op.TRUNC, quotient)))


def _signed_modulo(b: Builder, x: Value, y: Value) -> Value:
    remainder = _remainder(b, x, y)
    signs_differ = b.test(Op.LT, b.op(Op.BIT_XOR, remainder, y), 0)
    is_wrong = b.op(Op.AND, b.test(Op.NE, remainder, 0), signs_differ)
    return b.select(is_wrong, b.op(Op.ADD, remainder, y), remainder)


def _preferring_numbers(op: Op, b: Builder, x: Value, y: Value) -> Value:
    return b.select(b.test(Op.IS_NAN, x), y, b.select(b.test(Op.IS_NAN, y), x, b.op(op, x, y)))


def is_saturation(clamp: Node) -> bool:
    return clamp.args[1:] == [constant(clamp.type, 0), constant(clamp.type, 1)]


def _nan_clamp(b: Builder, node: Node) -> Value:
    def clamp(x: Value, low: Operand = 0, high: Operand = 1) -> Value:
        return b.select(b.test(Op.IS_NAN, x), low, b.op(Op.CLAMP, x, low, high))

    if is_saturation(node):
        return b.helper("saturated", clamp, node.args[0])
    return b.helper("clamp_of_numbers", clamp, *node.args)


def _quantize(b: Builder, x: Value) -> Value:
    def one(component: Value) -> Value:
        packed = b.emit(Op.PACK_HALF_2X16, UINT, b.splat(component, 2))
        is_subnormal = b.test(Op.EQ, b.op(Op.BIT_AND, packed, 0x7C00), 0)
        flushed = b.select(is_subnormal, b.op(Op.BIT_AND, packed, 0x8000), packed)
        return b.extract(b.emit(Op.UNPACK_HALF_2X16, vector(FLOAT, 2), flushed), 0)

    return b.by_component(x.type, one, x)


def _power_of_two(b: Builder, exponent: Value) -> Value:
    return b.as_kind(b.op(Op.SHL, b.op(Op.ADD, exponent, 127), 23), Kind.FLOAT)


def _ldexp(b: Builder, x: Value, exponent: Value) -> Value:
    x = b.select(b.test(Op.LT, exponent, -252), b.op(Op.MUL, x, 0), x)
    # In two steps, since 2 to the whole exponent may be out of range when the result is not.
    exponent = b.op(Op.CLAMP, exponent, -252, 254)
    half = b.op(Op.SHR, exponent, 1)
    return b.op(
        Op.MUL, b.op(Op.MUL, x, _power_of_two(b, half)), _power_of_two(b, b.op(Op.SUB, exponent, half))
    )


def _frexp(b: Builder, node: Node) -> Value:
    x, output = node.args
    bits = b.as_kind(x, Kind.UINT)
    biased = b.as_kind(b.op(Op.BIT_AND, b.op(Op.SHR, bits, 23), 0xFF), Kind.SINT)
    is_zero = b.test(Op.EQ, biased, 0)  # or subnormal, which may be flushed
    b.store(output, b.select(is_zero, 0, b.op(Op.SUB, biased, 126)))
    mantissa = b.op(Op.BIT_OR, b.op(Op.BIT_AND, bits, 0x807FFFFF), 0x3F000000)
    return b.as_kind(b.select(is_zero, b.op(Op.BIT_AND, bits, 0x80000000), mantissa), Kind.FLOAT)


def _multiply_add(b: Builder, node: Node) -> Value:
    return b.op(Op.ADD, b.op(Op.MUL, *node.args[:2]), node.args[2])


def select_by_branch(b: Builder, node: Node) -> Value | None:
    """Selects arrays, structs and matrices with a branch, since not every conditional operator takes them."""
    if not isinstance(node.type, Array | Struct | Matrix) or b.block is b.shader.definitions:
        return None
    result = b.local(node.type)
    for arm, value in zip(b.branch(node.args[0]).blocks, node.args[1:], strict=True):
        with b.inside(arm):
            b.store(result, value)
    return b.load(result)


def by_component(when: Callable[[Builder, Node], bool]) -> Rule:
    """Makes a rule that does a vector operation one component at a time."""

    def rule(b: Builder, node: Node) -> Value | None:
        if not isinstance(node.type, Vector) or not when(b, node):
            return None
        return b.by_component(node.type, lambda *args: b.emit(node.op, node.type.scalar, *args), *node.args)

    return rule


def _join_bits(b: Builder, node: Node) -> Value | None:
    (value,), type = node.args, node.type
    if value.type.count == type.count:
        return None
    wide, narrow = (type, value.type) if type.count == 1 else (value.type, type)
    whole, part = wide.with_kind(Kind.UINT), narrow.scalar.with_kind(Kind.UINT)
    shifts = [constant(INT, index * part.width) for index in range(narrow.count)]
    if type is narrow:
        bits = b.bitcast(value, whole)
        parts = [b.convert(b.op(Op.SHR, bits, shift) if shift.bits else bits, part) for shift in shifts]
        return b.bitcast(b.vector(parts), type)
    joined, *others = b.components(b.convert(b.as_kind(value, Kind.UINT), whole))
    for other, shift in zip(others, shifts[1:], strict=True):
        joined = b.op(Op.BIT_OR, joined, b.op(Op.SHL, other, shift))
    return b.bitcast(joined, type)


POLYFILLS: dict[Op, Rule] = {
    Op.REM: as_helper("remainder", _remainder, lambda node: node.type.kind is not Kind.UINT),
    Op.MOD: as_helper("signed_modulo", _signed_modulo, lambda node: node.type.is_integer),
    Op.NAN_MIN: as_helper("min_of_numbers", partial(_preferring_numbers, Op.MIN)),
    Op.NAN_MAX: as_helper("max_of_numbers", partial(_preferring_numbers, Op.MAX)),
    Op.NAN_CLAMP: _nan_clamp,
    Op.QUANTIZE_F16: as_helper("quantize_to_half", _quantize),
    Op.LDEXP: as_helper("scale_by_exponent", _ldexp),
    Op.FREXP: _frexp,
    Op.FMA: _multiply_add,
    Op.BITCAST: _join_bits,  # between a vector and a wider scalar
    # A coarse derivative may be as fine as the implementation likes.
    Op.DDX_COARSE: lambda b, node: b.op(Op.DDX, *node.args),
    Op.DDY_COARSE: lambda b, node: b.op(Op.DDY, *node.args),
    Op.FWIDTH_COARSE: lambda b, node: b.op(Op.FWIDTH, *node.args),
}
