"""The size of a type in a language that puts each member at the next multiple of its alignment."""

from shadercc.ir.types import Array, Matrix, Packed, Struct, Type
from shadercc.passes.memory.packings import Packing, round_up


def size_under(packing: Packing, type: Type) -> int:
    """Returns a type's size. A run-time array counts as one element."""
    return _size_and_alignment(packing, type)[0]


def _size_and_alignment(packing: Packing, type: Type) -> tuple[int, int]:
    if isinstance(type, Array | Matrix):
        size, alignment = _size_and_alignment(packing, type.element)
        return round_up(size, alignment) * (type.count or 1), alignment
    if not isinstance(type, Struct):
        component = max(type.width // 8, 1)  # a boolean takes a byte
        if isinstance(type, Packed):
            return component * type.count, component
        alignment = component * (4 if type.count == 3 else type.count)
        return alignment if packing.has_packed_vectors else component * type.count, alignment
    if not type.members:  # it is given an integer
        return 4, 4
    end, most = 0, 1
    for member in type.members:
        size, alignment = _size_and_alignment(packing, member.type)
        end, most = round_up(end, alignment) + (member.size or size), max(most, alignment)
    return round_up(end, most), most
