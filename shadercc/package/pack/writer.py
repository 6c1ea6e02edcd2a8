"""Makes a pack's bytes, which depend on the items and not on their order."""

import json
import math
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from shadercc.errors import ShaderError
from shadercc.package.items import Item
from shadercc.package.pack.format import (
    ALIGNMENT,
    CHECKSUMMED_FROM,
    HEADER,
    LARGEST_NUMBER,
    MAGIC,
    RECORDS,
    VERSION,
    AxisRecord,
    ProgramRecord,
    ShaderRecord,
    Span,
    Tables,
    ValueRecord,
)
from shadercc.package.pack.spool import Spool
from shadercc.package.variant_text import variant_text


class _GatheredProgram(NamedTuple):
    origin: str  # where its first item came from
    axes: Mapping[str, tuple[str, ...]]
    positions: dict[str, dict[str, int]]  # each value's index, by axis; the axes are sorted by name
    stages: dict[str, dict[int, tuple[str, str, int, int]]]  # by variant: origin, format, code and reflection


def pack_bytes(items: Iterable[tuple[str, Item]]) -> bytes:
    return b"".join(pack_pieces(items)())


def pack_pieces(items: Iterable[tuple[str, Item]]) -> Callable[[], Iterator[bytes]]:
    """Lays out a pack, and returns a function that yields its bytes in pieces.

    The code is never all in memory. Each item is paired with its origin, which only error messages use.
    """
    spool = Spool()
    programs = _gather(items, spool)
    strings = {text: index for index, text in enumerate(sorted(_texts(programs)))}
    blobs: dict[int, int] = {}  # by their numbers in the spool
    tables = Tables([], [], [], [], [], [])
    for name, target in sorted(programs):
        _, axes, positions, stages = programs.pop((name, target))
        runs = len(tables.axes), len(axes), len(tables.shaders), sum(map(len, stages.values()))
        tables.programs.append(ProgramRecord(strings[name], strings[target], *runs))
        for axis in positions:
            tables.axes.append(AxisRecord(strings[axis], len(tables.values), len(axes[axis])))
            tables.values.extend(ValueRecord(strings[each]) for each in axes[axis])
        for stage in sorted(stages):
            for number, (_, format, *contents) in sorted(stages[stage].items()):
                code, reflection = (blobs.setdefault(each, len(blobs)) for each in contents)
                tables.shaders.append(ShaderRecord(strings[stage], number, strings[format], code, reflection))
    return _serialise(tables, [_encoded(each) for each in strings], list(blobs), spool)


def _gather(items: Iterable[tuple[str, Item]], spool: Spool) -> dict[tuple[str, str], _GatheredProgram]:
    programs: dict[tuple[str, str], _GatheredProgram] = {}

    @lru_cache(4096)
    def added(reflection: bytes) -> tuple[str, int]:
        stage, compacted = _compacted(reflection)
        return stage, spool.add(compacted)

    for origin, item in items:
        if (item.name, item.target) not in programs:
            programs[item.name, item.target] = _GatheredProgram(origin, item.axes, _positions(item), {})
        program, (stage, reflection) = programs[item.name, item.target], added(item.reflection)
        if item.axes != program.axes:
            raise ShaderError(
                f"{program.origin} and {origin} give {item.name!r} for {item.target!r} different axes: "
                f"{dict(sorted(program.axes.items()))} and {dict(sorted(item.axes.items()))}"
            )
        shaders, number = program.stages.setdefault(stage, {}), 0
        for axis, positions in program.positions.items():
            number = number * len(item.axes[axis]) + positions[item.variant[axis]]
        if number in shaders:
            variant = f", variant {variant_text(item.variant)}" if item.axes else ""
            raise ShaderError(
                f"{shaders[number][0]} and {origin} are both the {stage} shader of {item.name!r} "
                f"for {item.target!r}{variant}"
            )
        shaders[number] = origin, item.format, spool.add(item.code), reflection
    return programs


def _compacted(reflection: bytes) -> tuple[str, bytes]:
    described = json.loads(reflection)
    return described["stage"], json.dumps(described, separators=(",", ":")).encode()


def _positions(item: Item) -> dict[str, dict[str, int]]:
    if math.prod(map(len, item.axes.values())) > LARGEST_NUMBER:
        raise ShaderError(f"the axes of {item.name!r} have more combinations than a pack can number")
    return {axis: {each: at for at, each in enumerate(item.axes[axis])} for axis in sorted(item.axes)}


def _texts(programs: Mapping[tuple[str, str], _GatheredProgram]) -> set[str]:
    texts: set[str] = set()
    for key, (_, axes, _, stages) in programs.items():
        texts.update(key, axes, stages, *axes.values())
        texts.update(format for shaders in stages.values() for _, format, _, _ in shaders.values())
    return texts


def _encoded(text: str) -> bytes:
    encoded = text.encode(errors="replace")
    if "\0" in text or encoded.decode() != text:
        raise ShaderError(f"a pack cannot hold the name {text!r}: it must be Unicode text with no NUL")
    return encoded


def _serialise(
    tables: Tables, strings: list[bytes], blobs: list[int], spool: Spool
) -> Callable[[], Iterator[bytes]]:
    rows: list[Sized] = [strings, blobs, tables.programs, tables.axes, tables.values, tables.shaders]
    directory, end = [], HEADER.size + 8 * len(RECORDS)
    for record, count in zip(RECORDS, map(len, rows), strict=True):
        directory.append((end, count))
        end += 4 * len(record._fields) * count
    for text in strings:
        tables.strings.append(Span(end, len(text)))
        end += len(text) + 1
    strings_end = end
    for size in map(spool.size, blobs):
        end += -end % ALIGNMENT
        tables.blobs.append(Span(end, size))
        end += size + 1
    if end > LARGEST_NUMBER:
        raise ShaderError("a pack must be smaller than 4 GiB; split it")
    records = b"".join(struct.pack(f"<{len(each)}I", *each) for each in chain(directory, *tables))

    def pieces(checksum: int) -> Iterator[bytes]:
        yield HEADER.pack(MAGIC, VERSION, checksum, end, len(RECORDS))
        yield records + b"".join(each + b"\0" for each in strings)
        written = strings_end
        for number, (offset, size) in zip(blobs, tables.blobs, strict=True):
            yield bytes(offset - written) + spool[number] + b"\0"
            written = offset + size + 1

    unchecked = pieces(0)
    checksum = zlib.crc32(next(unchecked)[CHECKSUMMED_FROM:])
    for piece in unchecked:
        checksum = zlib.crc32(piece, checksum)
    return lambda: pieces(checksum)
