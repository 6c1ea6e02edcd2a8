"""Determines whether Direct3D's own packing gives a block's members the offsets that they have."""

from shadercc.ir.types import Array, Matrix, Strides, Struct, Type, contained
from shadercc.passes.memory.packings import CBUFFER, round_up


class _Mismatch(Exception):
    pass


def fits_constant_buffer(block: Struct) -> bool:
    """Only nested members must match: top-level ones get `packoffset`, in units of 32 bits."""
    try:
        for member in block.members:
            offset, (size, alignment) = member.offset or 0, _measure(member.type, member.strides, True)
            _require(offset % 4 == 0 and CBUFFER.next_offset(offset, size, alignment) == offset)
    except _Mismatch:
        return False
    return not any(isinstance(each, Array) and each.specialised for each in contained(block))


def fits_structured_buffer(block: Struct) -> bool:
    try:
        _measure(block, Strides(), False)
    except _Mismatch:
        return False
    return block.count == 1 and isinstance(block.part(0), Array)


def _require(holds: bool) -> None:
    if not holds:
        raise _Mismatch


def _measure(type: Type, strides: Strides, has_registers: bool) -> tuple[int, int]:
    """Returns the size and the alignment, or raises `_Mismatch`.

    With 16-byte registers, an aggregate starts a new one and need not fill its last.
    """
    if isinstance(type, Struct):
        end, widest = 0, 1
        for member in type.members:
            size, alignment = _measure(member.type, member.strides, has_registers)
            start = CBUFFER.next_offset(end, size, alignment) if has_registers else round_up(end, alignment)
            _require(start == member.offset)
            end, widest = start + size, max(widest, alignment)
        _require(end > 0)  # an empty struct is printed with a member
        return (end, 16) if has_registers else (round_up(end, widest), widest)
    if isinstance(type, Array):
        (size, alignment), count = _measure(type.element, strides.inner(), has_registers), type.count
        stride = strides.arrays[0]
    elif isinstance(type, Matrix):
        count, length = (
            (type.element.count, type.count) if strides.row_major else (type.count, type.element.count)
        )
        size, alignment, stride = length * type.width // 8, type.width // 8, strides.matrix
    else:
        return type.count * type.width // 8, type.width // 8
    alignment = 16 if has_registers else alignment
    _require(stride == round_up(size, alignment))
    return stride * max(count - 1, 0) + size, alignment
