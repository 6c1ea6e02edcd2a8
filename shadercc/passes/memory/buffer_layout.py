"""Declares each buffer so that the target finds every byte where the source's decorations put it.

It takes the first packing under which the block fits as it is; failing that, the first under which it can
be repacked; failing that, an array of words. Code keeps the source's types, converted on load and store.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Struct, Type, innermost, with_innermost
from shadercc.ir.values import LAID_OUT_STORAGES, Variable
from shadercc.passes.memory.packings import Packing
from shadercc.passes.memory.raw_buffers import as_words
from shadercc.passes.memory.repack import Repacked, repack
from shadercc.passes.memory.views import Elements, Finder, Location, View, relocate


def lay_out_buffers(
    shader: Shader,
    packings_for: Callable[[Variable], Sequence[Packing]],
    explicit_offsets: Callable[[Variable], bool],
    as_raw: Callable[[Variable, Struct], Repacked] = as_words,
) -> None:
    """Lays out each buffer.

    One that already has a packing, such as "plain" for none at all, is left alone.
    """
    blocks = [each for each in shader.variables(*LAID_OUT_STORAGES) if not each.packing]
    layouts = {each: _layout(each, packings_for(each), explicit_offsets(each), as_raw) for each in blocks}
    used_whole = {each.args[0] for each in shader.find(Op.LOAD, Op.STORE)} if blocks else set()
    moved = {}
    for variable, (packing, stored) in layouts.items():
        type = with_innermost(variable.type, stored.type)
        if stored.keeps_paths and isinstance(variable.type, Struct) and variable not in used_whole:
            variable.type, variable.packing = type, packing.name
        else:
            moved[variable] = _moved(variable, replace(variable, type=type, packing=packing.name), stored)
    relocate(shader, moved)


def _layout(
    variable: Variable,
    packings: Sequence[Packing],
    explicit_offsets: bool,
    as_raw: Callable[[Variable, Struct], Repacked],
) -> tuple[Packing, Repacked]:
    block = innermost(variable.type)
    assert isinstance(block, Struct)
    fits: list[tuple[Packing, Repacked]] = []
    for packing in packings:
        if repacked := repack(block, packing, explicit_offsets):
            if repacked.is_native:
                return packing, repacked
            fits.append((packing, repacked))
    return fits[0] if fits else (packings[0] if packings else Packing("raw"), as_raw(variable, block))


def _moved(old: Variable, new: Variable, stored: Repacked) -> tuple[list[Variable], Finder]:
    return [new], cache(lambda nonuniform: _view(stored, old.type, Location(new, (), nonuniform)))


def _view(stored: Repacked, type: Type, location: Location) -> View:
    if isinstance(type, Array):
        return Elements(type, location, partial(_view, stored, type.element))
    return stored.view(location)
