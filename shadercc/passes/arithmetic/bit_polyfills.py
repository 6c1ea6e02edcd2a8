"""Bit counting, bit fields, wide multiplication and packing, written with shifts and masks on 32 bits."""

from functools import partial, reduce

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rule
from shadercc.ir.types import FLOAT, INT, UINT, Kind, Value, vector
from shadercc.ir.values import composite, constant
from shadercc.passes.arithmetic.polyfills import as_helper

# Each mask selects every other group of this many bits.
_GROUPS = ((1, 0x55555555), (2, 0x33333333), (4, 0x0F0F0F0F), (8, 0x00FF00FF), (16, 0x0000FFFF))


def _count(b: Builder, x: Value) -> Value:
    bits = b.unsigned(x)
    for size, mask in _GROUPS:
        bits = b.op(Op.ADD, b.op(Op.BIT_AND, bits, mask), b.op(Op.BIT_AND, b.op(Op.SHR, bits, size), mask))
    return b.convert(bits, INT)


def _reverse(b: Builder, x: Value) -> Value:
    bits = b.unsigned(x)
    for size, mask in _GROUPS:
        upper = b.op(Op.SHL, b.op(Op.BIT_AND, bits, mask), size)
        bits = b.op(Op.BIT_OR, upper, b.op(Op.BIT_AND, b.op(Op.SHR, bits, size), mask))
    return b.bitcast(bits, x.type)


def _highest(b: Builder, x: Value) -> Value:
    if x.type.kind is Kind.SINT:  # the highest bit that differs from the sign
        x = b.op(Op.BIT_XOR, x, b.op(Op.SHR, x, 31))
    bits = b.unsigned(x)
    for size, _ in _GROUPS:
        bits = b.op(Op.BIT_OR, bits, b.op(Op.SHR, bits, size))
    return b.op(Op.SUB, b.emit(Op.BIT_COUNT, x.type.with_scalar(INT), bits), 1)


def _lowest(b: Builder, x: Value) -> Value:
    bits = b.unsigned(x)
    return b.emit(Op.FIND_MSB, x.type.with_scalar(INT), b.op(Op.BIT_AND, bits, b.op(Op.SUB, 0, bits)))


def _extract(b: Builder, x: Value, offset: Value, length: Value) -> Value:
    offset, length = b.convert(offset, INT), b.convert(length, INT)
    unused = b.op(Op.SUB, 32, length)
    field = b.op(Op.SHR, b.op(Op.SHL, x, b.op(Op.SUB, unused, offset)), unused)
    return b.select(b.test(Op.EQ, length, 0), 0, field)  # a shift by 32 is undefined


def _insert(b: Builder, x: Value, field: Value, offset: Value, length: Value) -> Value:
    ones = b.op(Op.SHR, constant(UINT, -1), b.op(Op.SUB, 32, b.convert(length, INT)))
    mask = b.splat(b.bitcast(b.op(Op.SHL, ones, offset), x.type.scalar), x.type.count)
    changed = b.op(Op.BIT_XOR, x, b.op(Op.BIT_AND, b.op(Op.BIT_XOR, x, b.op(Op.SHL, field, offset)), mask))
    return b.select(b.test(Op.EQ, length, 0), x, changed)


def unsigned_field(b: Builder, node: Node) -> None:
    """Makes a bit field's offset and length unsigned, for targets whose own functions take them so."""
    node.args[-2:] = map(b.unsigned, node.args[-2:])


def _high_product(b: Builder, x: Value, y: Value) -> Value:
    def halves(value: Value) -> tuple[Value, Value]:
        return b.op(Op.BIT_AND, value, 0xFFFF), b.op(Op.SHR, value, 16)

    (x_low, x_high), (y_low, y_high) = halves(b.unsigned(x)), halves(b.unsigned(y))
    first = halves(b.op(Op.ADD, b.op(Op.MUL, x_high, y_low), b.op(Op.SHR, b.op(Op.MUL, x_low, y_low), 16)))
    second = b.op(Op.SHR, b.op(Op.ADD, b.op(Op.MUL, x_low, y_high), first[0]), 16)
    high = b.bitcast(b.op(Op.ADD, b.op(Op.ADD, b.op(Op.MUL, x_high, y_high), first[1]), second), x.type)
    for one, other in ((x, y), (y, x)) if x.type.kind is Kind.SINT else ():
        high = b.op(Op.SUB, high, b.op(Op.BIT_AND, b.op(Op.SHR, one, 31), other))
    return high


def _multiply_extended(b: Builder, node: Node) -> Value:
    x, y, high, low = node.args
    b.store(high, b.helper("high_product", partial(_high_product, b), x, y))
    return b.store(low, b.op(Op.MUL, x, y))


def _shifts(count: int) -> Value:
    return composite(vector(INT, count), [constant(INT, index * 32 // count) for index in range(count)])


def _pack(signed: bool, b: Builder, x: Value) -> Value:
    width = 32 // x.type.count
    scaled = b.op(Op.ROUND, b.op(Op.MUL, b.op(Op.CLAMP, x, -signed, 1), (1 << width - signed) - 1))
    fields = b.op(
        Op.SHL, b.op(Op.BIT_AND, b.unsigned(b.convert(scaled, INT)), (1 << width) - 1), _shifts(x.type.count)
    )
    return reduce(partial(b.op, Op.BIT_OR), b.components(fields))


def _unpack(signed: bool, count: int, b: Builder, x: Value) -> Value:
    width = 32 // count
    words = b.splat(b.convert(x, INT if signed else UINT), count)
    fields = b.op(Op.SHR, b.op(Op.SHL, words, b.swizzle(_shifts(count), range(count)[::-1])), 32 - width)
    scaled = b.op(Op.DIV, b.convert(fields, FLOAT), (1 << width - signed) - 1)
    return b.op(Op.MAX, scaled, -1) if signed else scaled


BIT_POLYFILLS: dict[Op, Rule] = {
    Op.BIT_COUNT: as_helper("count_bits", _count),
    Op.BIT_REVERSE: as_helper("reverse_bits", _reverse),
    Op.FIND_MSB: as_helper("highest_bit", _highest),
    Op.FIND_LSB: as_helper("lowest_bit", _lowest),
    Op.BIT_EXTRACT: as_helper("extract_bits", _extract),
    Op.BIT_INSERT: as_helper("insert_bits", _insert),
    Op.MUL_EXTENDED: _multiply_extended,
}
PACK_4X8: dict[Op, Rule] = {
    Op.PACK_SNORM_4X8: as_helper("pack_snorm_4x8", partial(_pack, True)),
    Op.PACK_UNORM_4X8: as_helper("pack_unorm_4x8", partial(_pack, False)),
    Op.UNPACK_SNORM_4X8: as_helper("unpack_snorm_4x8", partial(_unpack, True, 4)),
    Op.UNPACK_UNORM_4X8: as_helper("unpack_unorm_4x8", partial(_unpack, False, 4)),
}
PACK_2X16: dict[Op, Rule] = {
    Op.PACK_SNORM_2X16: as_helper("pack_snorm_2x16", partial(_pack, True)),
    Op.PACK_UNORM_2X16: as_helper("pack_unorm_2x16", partial(_pack, False)),
    Op.UNPACK_SNORM_2X16: as_helper("unpack_snorm_2x16", partial(_unpack, True, 2)),
    Op.UNPACK_UNORM_2X16: as_helper("unpack_unorm_2x16", partial(_unpack, False, 2)),
}
