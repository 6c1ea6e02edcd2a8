"""Adds the initial values of an OpenGL source's loose uniforms to its reflection."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from shadercc.reflect.model import BlockMember, Resource
from shadercc.spirv.opengl_notes import Uniform


def with_initial_values(block: Resource, uniforms: Iterable[Uniform]) -> Resource:
    assert block.block
    values = {
        each.offset: tuple(number if math.isfinite(number) else str(number) for number in each.initial_value)
        for each in uniforms
        if each.initial_value
    }
    members = tuple(replace(each, initial_value=values.get(each.offset)) for each in block.block.members)

    def of_parts(parts: tuple[BlockMember, ...]) -> Iterator[BlockMember]:
        """OpenGL sets a struct member by member."""
        numbers = iter(values.get(parts[0].offset, ()) if parts else ())
        for part in parts:
            count = math.prod(part.type.array) * part.type.columns * part.type.components
            yield replace(part, initial_value=tuple(islice(numbers, count)) or None)

    slots = tuple(replace(each, uniforms=tuple(of_parts(each.uniforms))) for each in block.slots)
    return replace(block, block=replace(block.block, members=members), slots=slots)
