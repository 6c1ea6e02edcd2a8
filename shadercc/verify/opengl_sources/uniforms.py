"""The values of loose uniforms. They are kept in the default block's layout, and found by name."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from shadercc.api import Result
from shadercc.reflect.model import BlockMember, Resource
from shadercc.spirv.opengl_notes import DEFAULT_BLOCK, UNIFORM_BLOCKS, Numbering, Uniform, UniformType
from shadercc.verify.failures import Rejected
from shadercc.verify.members import Scalars, scalars
from shadercc.verify.scenario import Key, key_of


def default_block_key(numbering: Numbering) -> Key | None:
    binding = dict(numbering.bindings).get((UNIFORM_BLOCKS, DEFAULT_BLOCK))
    return None if binding is None else Key(UNIFORM_BLOCKS, binding)


def used_block(stages: Sequence[Result], key: Key | None) -> Resource | None:
    used = (each for stage in stages for each in stage.reflection.resources if each.used)
    return next((each for each in used if key_of(each) == key), None)


def with_booleans(
    data: bytes, block: Resource, declared: Iterable[Uniform], seed: int, invert: bool
) -> bytes:
    """Makes each boolean 0 or 1. The block holds them as integers, which as inputs are never 0."""
    booleans = {path for each in declared for path in _boolean_paths(f".{each.name}", each.type)}
    random, changed = np.random.default_rng(seed), np.frombuffer(bytearray(data), np.uint8)
    for member in _scalars(block):
        if member.name.replace("[{}]", "") in booleans:
            member.write(changed, np.asarray(random.integers(2, size=member.offsets.shape) ^ invert))
    return changed.tobytes()


def _boolean_paths(path: str, type: UniformType) -> Iterator[str]:
    if type.scalar == "bool":
        yield path
    elif type.element:
        yield from _boolean_paths(path, type.element)
    for name, member in type.members:
        yield from _boolean_paths(f"{path}.{name}", member)


def repacked(data: bytes, original: Resource, translated: Resource, keeps_initial_values: bool) -> bytes:
    """Fills a translation's block as a host would, from nothing but its reflection and the values' names."""
    assert translated.block
    values = {each.name: each.read(data) for each in _scalars(original)}
    size = max(len(data), *(int(each.offsets.max()) + each.dtype.itemsize for each in _scalars(translated)))
    packed = np.zeros(size, np.uint8)
    for member in _scalars(translated):
        if member.name not in values or values[member.name].shape != member.offsets.shape:
            raise Rejected(f"the reflection has a uniform that the original lacks: '{member.name[1:]}'")
        member.write(packed, values[member.name])
    for uniform in translated.block.members if keeps_initial_values else ():
        # Initial values are in the order of their offsets.
        parts = scalars([uniform], size) if uniform.initial_value else ()
        places = sorted((int(offset), part.dtype) for part in parts for offset in part.offsets.flat)
        for (offset, dtype), number in zip(places, uniform.initial_value or (), strict=True):
            Scalars("", dtype, np.array(offset)).write(packed, np.array(float(number)))
    return packed.tobytes()


def _scalars(block: Resource) -> Iterator[Scalars]:
    assert block.block
    return scalars(block.block.members, block.block.size)


def by_opengl_name(member: BlockMember) -> Iterator[BlockMember]:
    """Lists a uniform as OpenGL does: with full paths, and only innermost arrays of numbers whole."""
    type = member.type
    if len(type.array) > (0 if member.members else 1):
        element = replace(
            member, type=replace(type, array=type.array[1:]), array_strides=member.array_strides[1:]
        )
        for at in range(type.array[0]):
            offset = member.offset + at * member.array_strides[0]
            yield from by_opengl_name(replace(element, name=f"{member.name}[{at}]", offset=offset))
    elif member.members:
        for each in member.members:
            part = replace(each, name=f"{member.name}.{each.name}", offset=member.offset + each.offset)
            yield from by_opengl_name(replace(part, initial_value=member.initial_value))
    else:
        yield member
