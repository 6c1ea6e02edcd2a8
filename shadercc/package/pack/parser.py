"""Checks a pack's bytes and indexes them. The C and JavaScript readers make the same checks."""

import os
import struct
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, starmap
from typing import Any, NamedTuple

from shadercc.package.pack.faults import UnreadableError, check
from shadercc.package.pack.format import (
    ALIGNMENT,
    CHECKSUMMED_FROM,
    COMPRESSED,
    FIELD_COUNTS,
    HEADER,
    LARGEST_NUMBER,
    MAGIC,
    UNCOMPRESSED,
    AxisRecord,
    ProgramRecord,
    Table,
    Tables,
    numbers_in,
)
from shadercc.package.pack.inflating import CompressedBlobs, inflate_index, tables_of_index

_READ_SIZE = 1 << 24


class ParsedProgram(NamedTuple):
    name: str
    target: str
    axes: dict[str, tuple[str, ...]]
    stages: dict[str, range]  # rows of the table of shaders, which are in order of their variants

    def variant(self, number: int) -> dict[str, str]:
        settings = []
        for axis, values in reversed(self.axes.items()):
            number, digit = divmod(number, len(values))
            settings.append((axis, values[digit]))
        return dict(reversed(settings))


class ParsedPack(NamedTuple):
    programs: list[ParsedProgram]
    shaders: Table
    strings: list[str]
    blobs: list[bytes] | CompressedBlobs

    def row_of(self, rows: range, variant: int) -> int | None:
        """Returns the row of the shader that has this variant, among the rows of one stage."""
        variants = self.shaders.columns[1]
        row = bisect_left(variants, variant, rows.start, rows.stop)
        return row if row in rows and variants[row] == variant else None


def read_pack(path: str | os.PathLike[str]) -> bytes:
    """Reads a pack file, but no more of it than its header declares.

    Of any other file, reads only the start.
    """
    with open(path, "rb") as file:  # noqa: PTH123
        pieces = [file.read(HEADER.size)]
        if len(pieces[0]) == HEADER.size and pieces[0].startswith(MAGIC):
            left = HEADER.unpack(pieces[0])[3] + 1 - HEADER.size
            while left > 0 and pieces[-1]:  # in pieces, since the declared size may be wrong
                pieces.append(file.read(min(left, _READ_SIZE)))
                left -= len(pieces[-1])
    return b"".join(pieces)


def parse_pack(data: bytes) -> ParsedPack:
    """Checks all of a pack except the inside of its blocks. Raises UnreadableError."""
    blobs: list[bytes] | CompressedBlobs
    if _checked_version(data) == COMPRESSED:
        index, streams = inflate_index(data)
        tables = tables_of_index(index)
        strings, blobs = _strings(index, tables.strings), CompressedBlobs(streams, tables)
    else:
        tables = _uncompressed_tables(data)
        strings, blobs = (
            _strings(data, tables.strings),
            list(_contents(data, tables.blobs, ALIGNMENT, "blob")),
        )
    return ParsedPack(list(_programs(tables, strings)), tables.shaders, strings, blobs)


def _checked_version(data: bytes) -> int:
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise UnreadableError("this is not a shader pack")
    _, version, checksum, size, _ = HEADER.unpack(data[: HEADER.size].ljust(HEADER.size, b"\0"))
    if len(data) >= len(MAGIC) + 4 and version > COMPRESSED:
        raise UnreadableError(
            f"the pack has format version {version}, newer than this reader's {COMPRESSED}; update shadercc"
        )
    if len(data) < max(HEADER.size, size):
        raise UnreadableError(f"the pack is cut short, at {len(data)} of {max(HEADER.size, size)} bytes")
    check(version >= UNCOMPRESSED, "its header gives the version {}", version)
    check(size == len(data), "it is longer than the {} bytes that its header gives", size)
    check(checksum == zlib.crc32(memoryview(data)[CHECKSUMMED_FROM:]), "its checksum does not match")
    return int(version)


def _uncompressed_tables(data: bytes) -> Tables:
    table_count, field_counts = HEADER.unpack_from(data)[4], FIELD_COUNTS[UNCOMPRESSED]
    has_room = HEADER.size + 8 * table_count <= len(data)
    check(table_count >= len(field_counts) and has_room, "its header counts {} tables", table_count)
    tables = []
    for index, field_count in enumerate(field_counts):
        offset, count = struct.unpack_from("<2I", data, HEADER.size + 8 * index)
        end = offset + 4 * field_count * count
        check(end <= len(data), "the table of {} is out of bounds", Tables._fields[index])
        numbers = numbers_in(data[offset:end])
        tables.append(Table(numbers[field::field_count] for field in range(field_count)))
    tables.append(Table.empty(FIELD_COUNTS[COMPRESSED][-1]))
    return Tables(*tables)


def _programs(tables: Tables, strings: list[str]) -> Iterator[ParsedProgram]:
    axes, values = _Runs("axis", tables.axes), _Runs("value", tables.values)
    shaders = _Runs("shader", tables.shaders)
    check(_is_ascending(each[:2] for each in tables.programs), "its programs are out of order")
    for at, record in enumerate(starmap(ProgramRecord, tables.programs)):
        _check_indices(record[:2], len(strings), "string", at)
        program = ParsedProgram(strings[record.name], strings[record.target], {}, {})
        own_axes = axes.take(record.first_axis, record.axis_count, at)
        stages, variants, formats, *contents = shaders.take(
            record.first_shader, record.shader_count, at
        ).columns
        check(_is_ascending(own_axes.columns[0]), "the axes of program {} are out of order", at)
        is_ordered = _is_ascending(zip(stages, variants, strict=True))
        check(is_ordered, "the shaders of program {} are out of order", at)
        combinations = 1
        for axis in starmap(AxisRecord, own_axes):
            (texts,) = values.take(axis.first_value, axis.value_count, at).columns
            _check_indices([axis.name, *texts], len(strings), "string", at)
            program.axes[strings[axis.name]] = tuple(strings[each] for each in texts)
            combinations *= axis.value_count
            check(0 < combinations <= LARGEST_NUMBER, "an axis of program {} is empty, or too long", at)
        last = max(variants, default=0)
        check(last < combinations, "variant {} of program {} is out of range", last, at)
        for column in (stages, formats):
            _check_indices(column, len(strings), "string", at)
        for column in contents:
            _check_indices(column, len(tables.blobs), "blob", at)
        for stage in dict.fromkeys(stages):
            bounds = (record.first_shader + side(stages, stage) for side in (bisect_left, bisect_right))
            program.stages[strings[stage]] = range(*bounds)
        yield program


def _check_indices(indices: Sequence[int], count: int, kind: str, program: int) -> None:
    last = max(indices, default=-1)
    check(last < count, "program {} names a missing {}, {}", program, kind, last)


def _strings(data: bytes, spans: Table) -> list[str]:
    encoded = list(_contents(data, spans, 1, "string"))
    strings = [each.decode(errors="replace") for each in encoded]
    for at, each in enumerate(strings):
        check(each.encode() == encoded[at] and "\0" not in each, "string {} is not UTF-8 text", at)
    check(_is_ascending(encoded), "its strings are out of order")
    return strings


def _contents(data: bytes, spans: Table, alignment: int, kind: str) -> Iterator[bytes]:
    end = -1
    for at, (offset, size) in enumerate(spans):
        is_placed, end = offset > end and offset % alignment == 0, offset + size
        check(is_placed and end < len(data) and data[end] == 0, "{} {} is misplaced", kind, at)
        yield data[offset:end]


def _is_ascending(keys: Iterable[Any]) -> bool:
    return all(before < after for before, after in pairwise(keys))


class _Runs:
    """Hands out a table's runs of records.

    A run must start where the last ended, so no pack can make a reader go over a record twice.
    """

    def __init__(self, kind: str, table: Table) -> None:
        self._kind = kind
        self._table = table
        self._next = 0

    def take(self, first: int, count: int, program: int) -> Table:
        is_placed = first == self._next and first + count <= len(self._table)
        check(is_placed, "the {} records of program {} are misplaced", self._kind, program)
        self._next += count
        return self._table.run(first, count)
