"""Arithmetic on device addresses, each of which is a pair of words."""

from collections.abc import Sequence

from shadercc.ir.builder import Builder, part_type
from shadercc.ir.ops import Op
from shadercc.ir.types import INT, UINT64, UVEC2, Array, Kind, Matrix, Strides, Struct, Type, Value
from shadercc.ir.values import Constant, constant, zero


def advanced(builder: Builder, address: Value, count: Value, stride: int) -> Value:
    signed = builder.convert(builder.as_kind(count, Kind.SINT), UINT64.with_kind(Kind.SINT))
    steps = builder.bitcast(signed, UINT64)
    if isinstance(steps, Constant):
        distance: Value = constant(UINT64, steps.bits * stride)
    else:
        distance = builder.op(Op.MUL, steps, stride)
    if distance is zero(UINT64):
        return address
    return builder.bitcast(builder.op(Op.ADD, builder.bitcast(address, UINT64), distance), UVEC2)


def address_of_part(builder: Builder, address: Value, type: Type, path: Sequence[Value]) -> Value:
    strides = Strides()
    for index in path:
        if isinstance(type, Struct) and isinstance(index, Constant):
            member = type.members[index.bits]
            address, strides = (
                advanced(builder, address, constant(INT, member.offset or 0), 1),
                member.strides,
            )
        elif isinstance(type, Array):
            address, strides = advanced(builder, address, index, strides.arrays[0]), strides.inner()
        else:
            is_across = isinstance(type, Matrix) != strides.row_major
            address = advanced(builder, address, index, strides.matrix if is_across else type.width // 8)
        type = part_type(type, index)
    return address
