"""The rules by which targets lay out a buffer's members."""

from typing import NamedTuple

from shadercc.ir.types import Type


class Packing(NamedTuple):
    name: str
    aggregate_alignment: int = 1  # the least for arrays, matrices and structs
    aligns_vectors: bool = True
    has_registers: bool = False  # nothing straddles 16 bytes, and a value may sit in an aggregate's tail
    has_row_major: bool = True
    has_packed_vectors: bool = False  # and the others are as large as they are aligned
    has_sizes: bool = False  # a member can be stretched, in place of padding
    aggregate_multiple: int = 1  # which arrays and structs must respect, though they are not aligned to it
    base_alignment: int = 64  # the most that is known of the block's own address

    def next_offset(self, end: int, size: int, alignment: int) -> int:
        start = round_up(end, alignment)
        return round_up(start, 16) if self.has_registers and start % 16 + size > 16 else start

    def alignment(self, type: Type) -> int:
        """Returns the alignment of a scalar or a vector."""
        return type.width // 8 * (min(4, 1 << type.count - 1) if self.aligns_vectors else 1)


STD140 = Packing("std140", aggregate_alignment=16)
STD430 = Packing("std430")
CBUFFER = Packing("cbuffer", aggregate_alignment=16, aligns_vectors=False, has_registers=True)
SCALAR = Packing("scalar", aligns_vectors=False)
METAL = Packing("metal", has_row_major=False, has_packed_vectors=True)
WGSL_STORAGE = Packing("wgsl", has_row_major=False, has_sizes=True)
WGSL_UNIFORM = WGSL_STORAGE._replace(aggregate_multiple=16)


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple
