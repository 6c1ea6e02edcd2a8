"""Makes a pack's bytes, which depend on the items and not on their order."""

import json
import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from shadercc.errors import ShaderError
from shadercc.package.items import Item
from shadercc.package.pack.format import (
    FIELD_COUNTS,
    LARGEST_NUMBER,
    UNCOMPRESSED,
    AxisRecord,
    ProgramRecord,
    ShaderRecord,
    Table,
)
from shadercc.package.pack.layouts import PackContents, Pieces, compressed_layout, uncompressed_layout
from shadercc.package.pack.spool import Spool
from shadercc.package.variant_text import variant_text


class _GatheredProgram(NamedTuple):
    origin: str  # where its first item came from
    axes: Mapping[str, tuple[str, ...]]
    positions: dict[str, dict[str, int]]  # each value's index, by axis; the axes are sorted by name
    stages: dict[str, dict[int, tuple[str, str, int, int]]]  # by variant: origin, format, code and reflection


def pack_bytes(items: Iterable[tuple[str, Item]], compress: bool = True) -> bytes:
    return b"".join(pack_pieces(items, compress)())


def pack_pieces(items: Iterable[tuple[str, Item]], compress: bool = True) -> Pieces:
    """Lays out a pack, and returns a function that yields its bytes in pieces.

    The code is never all in memory. Each item is paired with its origin, which only error messages use.
    """
    return (compressed_layout if compress else uncompressed_layout)(_contents(items))


def _contents(items: Iterable[tuple[str, Item]]) -> PackContents:
    spool = Spool()
    gathered = _gather(items, spool)
    strings = {text: index for index, text in enumerate(sorted(_texts(gathered)))}
    blobs: dict[int, int] = {}  # by their numbers in the spool
    programs, axis_records, values, shaders = map(Table.empty, FIELD_COUNTS[UNCOMPRESSED][2:])
    for name, target in sorted(gathered):
        _, axes, positions, stages = gathered.pop((name, target))
        runs = len(axis_records), len(axes), len(shaders), sum(map(len, stages.values()))
        programs.append(ProgramRecord(strings[name], strings[target], *runs))
        for axis in positions:
            axis_records.append(AxisRecord(strings[axis], len(values), len(axes[axis])))
            values.columns[0].extend(strings[each] for each in axes[axis])
        for stage in sorted(stages):
            for number, (_, format, *contents) in sorted(stages[stage].items()):
                code, reflection = (blobs.setdefault(each, len(blobs)) for each in contents)
                shaders.append(ShaderRecord(strings[stage], number, strings[format], code, reflection))
    encoded = [_encoded(each) for each in strings]
    return PackContents(programs, axis_records, values, shaders, encoded, list(blobs), spool)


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
