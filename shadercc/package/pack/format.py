"""The records of a pack, which docs/pack-format.md gives byte by byte. Versions 1 and 2 are frozen."""

import struct
import sys
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

MAGIC = b"\x89SHPK\r\n\x1a"  # like PNG's, it does not survive a transfer as text
UNCOMPRESSED, COMPRESSED = 1, 2  # the versions
# The magic, the version, the checksum and the size. The last is the number of tables in version 1, and the
# size of the index's stream in version 2.
HEADER = struct.Struct("<8s4I")
CHECKSUMMED_FROM = 16
LARGEST_NUMBER = 0xFFFFFFFF
ALIGNMENT = 16  # of a blob in version 1

NUMBER = struct.Struct("<I")
INDEX_START = HEADER.size + NUMBER.size  # after the index's inflated size
TABLE_PLACE = struct.Struct("<2I8s")  # a table's offset in the index, its length, and its fields' widths
PIECE = struct.Struct("<2I")  # the offset in its block and the size of a piece of a blob
SIZE_LIMIT = 64 << 20  # of the index, a block and a blob, once inflated


class ProgramRecord(NamedTuple):
    """The record of one name for one target. In all records, text and content are string and blob indices."""

    name: int
    target: int
    first_axis: int
    axis_count: int
    first_shader: int
    shader_count: int


class AxisRecord(NamedTuple):
    name: int
    first_value: int
    value_count: int


class ShaderRecord(NamedTuple):
    stage: int
    variant: int  # a mixed-radix number with a digit for each axis, the first most significant
    format: int
    code: int
    reflection: int


class Table:
    """Holds records as a column of numbers for each field, since a pack may have millions."""

    def __init__(self, columns: Iterable["array[int]"]) -> None:
        self.columns = list(columns)

    @staticmethod
    def empty(field_count: int) -> "Table":
        return Table(array("I") for _ in range(field_count))

    def append(self, record: Iterable[int]) -> None:
        for column, number in zip(self.columns, record, strict=True):
            column.append(number)

    def run(self, first: int, count: int) -> "Table":
        return Table(column[first : first + count] for column in self.columns)

    def __getitem__(self, row: int) -> tuple[int, ...]:
        return tuple([column[row] for column in self.columns])

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return zip(*self.columns, strict=True)

    def __len__(self) -> int:
        return len(self.columns[0])


class Tables(NamedTuple):
    strings: Table  # offset and size
    blobs: Table  # offset and size, and in version 2 the block
    programs: Table
    axes: Table
    values: Table  # text
    shaders: Table
    blocks: Table  # offset, size and inflated size; version 1 has none


FIELD_COUNTS = {UNCOMPRESSED: (2, 2, 6, 3, 1, 5), COMPRESSED: (2, 3, 6, 3, 1, 5, 3)}  # for each table
RECORD_LIMITS = (1 << 20, 1 << 24, 1 << 20, 1 << 22, 1 << 22, 1 << 24, 1 << 20)  # likewise, in version 2


def numbers_in(little_endian: bytes | bytearray) -> "array[int]":
    numbers = array("I", little_endian)
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


def bytes_of(numbers: Iterable[int]) -> bytes:
    """Returns 32-bit numbers in little-endian order."""
    copy = array("I", numbers)
    if sys.byteorder == "big":
        copy.byteswap()
    return copy.tobytes()
