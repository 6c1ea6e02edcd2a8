"""Checks a pack's bytes and indexes them. The C and JavaScript readers make the same checks."""

import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, starmap
from typing import Any, Generic, NamedTuple, TypeVar

from shadercc.errors import Place, ShaderError
from shadercc.package.pack_format import (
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


class Content(NamedTuple):
    format: str
    code: bytes
    reflection: bytes


class Program(NamedTuple):
    name: str
    target: str
    axes: dict[str, tuple[str, ...]]
    stages: dict[str, dict[int, Content]]  # each by variant number

    def variant(self, number: int) -> dict[str, str]:
        settings = []
        for axis, values in reversed(self.axes.items()):
            number, digit = divmod(number, len(values))
            settings.append((axis, values[digit]))
        return dict(reversed(settings))


class _UnreadableError(Exception):
    pass


def parse_pack(data: bytes, file: str | None) -> list[Program]:
    try:
        return list(_programs(data, _tables(data)))
    except _UnreadableError as error:
        raise ShaderError(str(error), Place(file)) from None


def _check(condition: bool, fault: str) -> None:
    if not condition:
        raise _UnreadableError(f"the pack is damaged: {fault}")


def _tables(data: bytes) -> Tables:
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise _UnreadableError("this is not a shader pack")
    _, version, checksum, size, table_count = HEADER.unpack(data[: HEADER.size].ljust(HEADER.size, b"\0"))
    if len(data) >= len(MAGIC) + 4 and version > VERSION:
        raise _UnreadableError(
            f"the pack has format version {version}, newer than this reader's {VERSION}; update shadercc"
        )
    if len(data) < max(HEADER.size, size):
        raise _UnreadableError("the pack is cut short")
    _check(version == VERSION and size == len(data), "its header is wrong")
    _check(checksum == zlib.crc32(memoryview(data)[CHECKSUMMED_FROM:]), "its checksum does not match")
    _check(table_count >= len(RECORDS) and HEADER.size + 8 * table_count <= size, "its header is wrong")
    tables: list[list[Any]] = []
    for index, record in enumerate(RECORDS):
        offset, count = struct.unpack_from("<2I", data, HEADER.size + 8 * index)
        layout = struct.Struct(f"<{len(record._fields)}I")
        end = offset + count * layout.size
        _check(end <= size, "a table is out of bounds")
        tables.append(list(starmap(record, layout.iter_unpack(data[offset:end]))))
    return Tables(*tables)


def _programs(data: bytes, tables: Tables) -> Iterator[Program]:
    strings, blobs = _strings(data, tables.strings), list(_contents(data, tables.blobs, ALIGNMENT))
    axes, values, shaders = _Runs(tables.axes), _Runs(tables.values), _Runs(tables.shaders)
    _check(_ascend(each[:2] for each in tables.programs), "its programs are out of order")
    for record in tables.programs:
        program = Program(_item(strings, record.name), _item(strings, record.target), {}, {})
        own_axes = axes.take(record.first_axis, record.axis_count)
        own_shaders = shaders.take(record.first_shader, record.shader_count)
        _check(
            _ascend(each.name for each in own_axes) and _ascend(each[:2] for each in own_shaders),
            "a program's records are out of order",
        )
        combinations = 1
        for axis in own_axes:
            own_values = values.take(axis.first_value, axis.value_count)
            program.axes[_item(strings, axis.name)] = tuple(_item(strings, each.text) for each in own_values)
            combinations *= axis.value_count
            _check(0 < combinations <= LARGEST_NUMBER, "an axis has no values, or too many")
        for shader in own_shaders:
            _check(shader.variant < combinations, "a variant is out of range")
            program.stages.setdefault(_item(strings, shader.stage), {})[shader.variant] = Content(
                _item(strings, shader.format), _item(blobs, shader.code), _item(blobs, shader.reflection)
            )
        yield program


def _strings(data: bytes, spans: list[Span]) -> list[str]:
    encoded = list(_contents(data, spans, 1))
    strings = [each.decode(errors="replace") for each in encoded]
    is_text = [each.encode() for each in strings] == encoded and not any("\0" in each for each in strings)
    _check(is_text and _ascend(encoded), "its strings are wrong")
    return strings


def _contents(data: bytes, spans: list[Span], alignment: int) -> Iterator[bytes]:
    end = -1
    for offset, size in spans:
        is_placed, end = offset > end and offset % alignment == 0, offset + size
        _check(is_placed and end < len(data) and data[end] == 0, "its content is misplaced")
        yield data[offset:end]


def _item(table: Sequence[_Record], index: int) -> _Record:
    _check(index < len(table), "an index is out of range")
    return table[index]


def _ascend(keys: Iterable[Any]) -> bool:
    return all(before < after for before, after in pairwise(keys))


class _Runs(Generic[_Record]):
    """Each run starts where the last ended, so no pack can make a reader go over a record twice."""

    def __init__(self, table: list[_Record]) -> None:
        self._table = table
        self._next = 0

    def take(self, first: int, count: int) -> list[_Record]:
        _check(first == self._next and first + count <= len(self._table), "a run of records is misplaced")
        self._next += count
        return self._table[first : self._next]
