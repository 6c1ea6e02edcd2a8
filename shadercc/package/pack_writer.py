"""Makes a pack's bytes, which depend on the items and not on their order."""

import json
import math
import struct
import zlib
from collections.abc import Iterable, Mapping, Sized
from functools import cache
from itertools import chain
from typing import NamedTuple

from shadercc.errors import ShaderError
from shadercc.package.items import Item
from shadercc.package.pack_format import (
    ALIGNMENT,
    CHECKSUMMED_FROM,
    HEADER,
    LARGEST_NUMBER,
    MAGIC,
    RECORDS,
    VERSION,
    Axis,
    Program,
    Shader,
    Span,
    Tables,
    Value,
)
from shadercc.package.variant_text import variant_text


class _Program(NamedTuple):
    origin: str  # of its first item
    axes: dict[str, tuple[str, ...]]
    shaders: dict[tuple[str, int], tuple[str, Item]]  # by stage and variant number


def pack_bytes(items: Iterable[tuple[str, Item]]) -> bytes:
    """Each item comes with where it is from, which only errors tell."""
    programs = _gather(items)
    strings = {text: index for index, text in enumerate(sorted(_texts(programs)))}
    blobs: dict[bytes, int] = {}
    tables = Tables([], [], [], [], [], [])
    for (name, target), (_, axes, shaders) in sorted(programs.items()):
        runs = len(tables.axes), len(axes), len(tables.shaders), len(shaders)
        tables.programs.append(Program(strings[name], strings[target], *runs))
        for axis, values in axes.items():
            tables.axes.append(Axis(strings[axis], len(tables.values), len(values)))
            tables.values.extend(Value(strings[each]) for each in values)
        for (stage, number), (_, item) in sorted(shaders.items()):
            code, reflection = (blobs.setdefault(each, len(blobs)) for each in (item.code, item.reflection))
            tables.shaders.append(Shader(strings[stage], number, strings[item.format], code, reflection))
    return _laid_out(tables, [_encoded(each) for each in strings], list(blobs))


def _gather(items: Iterable[tuple[str, Item]]) -> dict[tuple[str, str], _Program]:
    programs: dict[tuple[str, str], _Program] = {}
    compacted = cache(_compacted)
    for origin, item in items:
        axes = dict(sorted(item.axes.items()))
        program = programs.setdefault((item.name, item.target), _Program(origin, axes, {}))
        stage, reflection = compacted(item.reflection)
        if axes != program.axes:
            raise ShaderError(
                f"{program.origin} and {origin} give {item.name!r} for {item.target!r} different axes: "
                f"{program.axes} and {axes}"
            )
        key = stage, _variant_number(axes, item)
        if key in program.shaders:
            variant = f", variant {variant_text(item.variant)}" if axes else ""
            raise ShaderError(
                f"{program.shaders[key][0]} and {origin} are both the {stage} shader of {item.name!r} "
                f"for {item.target!r}{variant}"
            )
        program.shaders[key] = origin, item._replace(reflection=reflection)
    return programs


def _compacted(reflection: bytes) -> tuple[str, bytes]:
    described = json.loads(reflection)
    return described["stage"], json.dumps(described, separators=(",", ":")).encode()


def _variant_number(axes: Mapping[str, tuple[str, ...]], item: Item) -> int:
    if math.prod(map(len, axes.values())) > LARGEST_NUMBER:
        raise ShaderError(f"the axes of {item.name!r} have more combinations than a pack can number")
    number = 0
    for axis, values in axes.items():
        number = number * len(values) + values.index(item.variant[axis])
    return number


def _texts(programs: Mapping[tuple[str, str], _Program]) -> set[str]:
    texts: set[str] = set()
    for key, (_, axes, shaders) in programs.items():
        texts.update(key, axes, *axes.values())
        texts.update(each for (stage, _), (_, item) in shaders.items() for each in (stage, item.format))
    return texts


def _encoded(text: str) -> bytes:
    encoded = text.encode(errors="replace")
    if "\0" in text or encoded.decode() != text:
        raise ShaderError(f"a pack cannot hold the name {text!r}: it must be Unicode text with no NUL")
    return encoded


def _laid_out(tables: Tables, strings: list[bytes], blobs: list[bytes]) -> bytes:
    rows: list[Sized] = [strings, blobs, tables.programs, tables.axes, tables.values, tables.shaders]
    directory, end = [], HEADER.size + 8 * len(RECORDS)
    for record, count in zip(RECORDS, map(len, rows), strict=True):
        directory.append((end, count))
        end += 4 * len(record._fields) * count
    pack = bytearray(end)
    for spans, contents, alignment in (tables.strings, strings, 1), (tables.blobs, blobs, ALIGNMENT):
        for content in contents:
            pack += bytes(-len(pack) % alignment)
            spans.append(Span(len(pack), len(content)))
            pack += content + b"\0"
    if len(pack) > LARGEST_NUMBER:
        raise ShaderError("a pack must be smaller than 4 GiB; split it")
    numbers = [number for record in chain(directory, *tables) for number in record]
    struct.pack_into(f"<{len(numbers)}I", pack, HEADER.size, *numbers)
    HEADER.pack_into(pack, 0, MAGIC, VERSION, 0, len(pack), len(RECORDS))
    struct.pack_into("<I", pack, CHECKSUMMED_FROM - 4, zlib.crc32(memoryview(pack)[CHECKSUMMED_FROM:]))
    return bytes(pack)
