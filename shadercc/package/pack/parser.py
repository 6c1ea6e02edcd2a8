"""Checks a pack's bytes and indexes them. The C and JavaScript readers make the same checks."""

import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from itertools import pairwise, starmap
from typing import Any, Generic, NamedTuple, TypeVar

from shadercc.errors import ShaderError, SourceLocation
from shadercc.package.pack.format import (
    ALIGNMENT,
    CHECKSUMMED_FROM,
    HEADER,
    LARGEST_NUMBER,
    MAGIC,
    RECORDS,
    VERSION,
    Span,
    Tables,
)

_Record = TypeVar("_Record")
_READ_SIZE = 1 << 24


class Content(NamedTuple):
    format: str
    code: bytes
    reflection: bytes


class ParsedProgram(NamedTuple):
    name: str
    target: str
    axes: dict[str, tuple[str, ...]]
    stages: dict[str, dict[int, Content]]  # by stage, then by variant number

    def variant(self, number: int) -> dict[str, str]:
        settings = []
        for axis, values in reversed(self.axes.items()):
            number, digit = divmod(number, len(values))
            settings.append((axis, values[digit]))
        return dict(reversed(settings))


class _UnreadableError(Exception):
    pass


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


def parse_pack(data: bytes, file: str | None) -> list[ParsedProgram]:
    try:
        return list(_programs(data, _tables(data)))
    except _UnreadableError as error:
        raise ShaderError(str(error), SourceLocation(file)) from None


def _check(condition: bool, fault: str, *details: object) -> None:
    if not condition:
        raise _UnreadableError(f"the pack is damaged: {fault.format(*details)}")


def _tables(data: bytes) -> Tables:
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise _UnreadableError("this is not a shader pack")
    _, version, checksum, size, table_count = HEADER.unpack(data[: HEADER.size].ljust(HEADER.size, b"\0"))
    if len(data) >= len(MAGIC) + 4 and version > VERSION:
        raise _UnreadableError(
            f"the pack has format version {version}, newer than this reader's {VERSION}; update shadercc"
        )
    if len(data) < max(HEADER.size, size):
        raise _UnreadableError(f"the pack is cut short, at {len(data)} of {max(HEADER.size, size)} bytes")
    _check(version == VERSION, "its header gives the version {}", version)
    _check(size == len(data), "it is longer than the {} bytes that its header gives", size)
    _check(checksum == zlib.crc32(memoryview(data)[CHECKSUMMED_FROM:]), "its checksum does not match")
    has_room = HEADER.size + 8 * table_count <= size
    _check(table_count >= len(RECORDS) and has_room, "its header counts {} tables", table_count)
    tables: list[list[Any]] = []
    for index, record in enumerate(RECORDS):
        offset, count = struct.unpack_from("<2I", data, HEADER.size + 8 * index)
        layout = struct.Struct(f"<{len(record._fields)}I")
        end = offset + count * layout.size
        _check(end <= size, "the table of {} is out of bounds", Tables._fields[index])
        tables.append(list(starmap(record, layout.iter_unpack(data[offset:end]))))
    return Tables(*tables)


def _programs(data: bytes, tables: Tables) -> Iterator[ParsedProgram]:
    strings = _Table("string", _strings(data, tables.strings))
    blobs = _Table("blob", list(_contents(data, tables.blobs, ALIGNMENT, "blob")))
    axes, values = _Table("axis", tables.axes), _Table("value", tables.values)
    shaders = _Table("shader", tables.shaders)
    _check(_is_ascending(each[:2] for each in tables.programs), "its programs are out of order")
    for at, record in enumerate(tables.programs):
        program = ParsedProgram(strings.item(record.name, at), strings.item(record.target, at), {}, {})
        own_axes = axes.run(record.first_axis, record.axis_count, at)
        own_shaders = shaders.run(record.first_shader, record.shader_count, at)
        _check(_is_ascending(each.name for each in own_axes), "the axes of program {} are out of order", at)
        _check(
            _is_ascending(each[:2] for each in own_shaders), "the shaders of program {} are out of order", at
        )
        combinations = 1
        for axis in own_axes:
            own_values = values.run(axis.first_value, axis.value_count, at)
            texts = tuple(strings.item(each.text, at) for each in own_values)
            program.axes[strings.item(axis.name, at)] = texts
            combinations *= axis.value_count
            _check(0 < combinations <= LARGEST_NUMBER, "an axis of program {} is empty, or too long", at)
        for stage, variant, format, code, reflection in own_shaders:
            _check(variant < combinations, "variant {} of program {} is out of range", variant, at)
            program.stages.setdefault(strings.item(stage, at), {})[variant] = Content(
                strings.item(format, at), blobs.item(code, at), blobs.item(reflection, at)
            )
        yield program


def _strings(data: bytes, spans: list[Span]) -> list[str]:
    encoded = list(_contents(data, spans, 1, "string"))
    strings = [each.decode(errors="replace") for each in encoded]
    for at, each in enumerate(strings):
        _check(each.encode() == encoded[at] and "\0" not in each, "string {} is not UTF-8 text", at)
    _check(_is_ascending(encoded), "its strings are out of order")
    return strings


def _contents(data: bytes, spans: list[Span], alignment: int, kind: str) -> Iterator[bytes]:
    end = -1
    for at, (offset, size) in enumerate(spans):
        is_placed, end = offset > end and offset % alignment == 0, offset + size
        _check(is_placed and end < len(data) and data[end] == 0, "{} {} is misplaced", kind, at)
        yield data[offset:end]


def _is_ascending(keys: Iterable[Any]) -> bool:
    return all(before < after for before, after in pairwise(keys))


class _Table(Generic[_Record]):
    """Bounds-checked access to a table. Methods take the referring program's number, for error messages."""

    def __init__(self, kind: str, records: list[_Record]) -> None:
        self._kind = kind
        self._records = records
        self._next = 0

    def item(self, index: int, program: int) -> _Record:
        _check(index < len(self._records), "program {} names a missing {}, {}", program, self._kind, index)
        return self._records[index]

    def run(self, first: int, count: int, program: int) -> list[_Record]:
        """Takes the next run of records.

        A run must start where the last ended, so no pack can make a reader go over a record twice.
        """
        is_placed = first == self._next and first + count <= len(self._records)
        _check(is_placed, "the {} records of program {} are misplaced", self._kind, program)
        self._next += count
        return self._records[first : self._next]
