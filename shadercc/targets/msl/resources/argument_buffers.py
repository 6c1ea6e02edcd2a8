"""Numbers the members of argument buffers."""

from itertools import accumulate

from shadercc.ir.shader import Shader
from shadercc.ir.types import Foreign, element_count
from shadercc.ir.values import Resource, Slot, Storage, Variable
from shadercc.targets.msl.resources.memory import extent, kinds_of, register

_PLACEHOLDERS = {"buffer": "constant uint*", "texture": "texture2d<float>", "sampler": "sampler"}


def argument_ids(shader: Shader, set: int) -> list[tuple[Resource, str, int]]:
    """Returns the first id of each resource in a set, by binding, with each texture before its sampler."""
    declared = (
        each for each in shader.resources if each.set == set and each.storage is not Storage.PUSH_CONSTANTS
    )
    members = [
        (each, kind)
        for each in sorted(declared, key=lambda each: each.binding)
        for kind in kinds_of(each.type)
    ]
    firsts = accumulate((extent(each) for each, _ in members), initial=0)
    return [(resource, kind, first) for (resource, kind), first in zip(members, firsts, strict=False)]


def number_argument_buffers(shader: Shader, bound: list[Variable]) -> set[int]:
    """Puts set n into the argument buffer at index n, and returns the indices that it used."""
    sets = {each.set for each in shader.resources if each.storage is not Storage.PUSH_CONSTANTS}
    for index in sets:
        holder = Variable(Foreign(f"ShaderccSet{index}"), Storage.UNIFORM_BUFFER, name=f"set_{index}")
        holder.slot = Slot(None, index, "buffer")
        for resource, kind, first in argument_ids(shader, index):
            slot = Slot(index, first, register(resource, kind))
            shader.reserved[resource, kind != kinds_of(resource.type)[0]] = slot
            for variable in bound:
                if variable.resource is resource and kinds_of(variable.type) == (kind,):
                    variable.slot = slot._replace(binding=first + (variable.element or 0))
                    variable.holder = holder
    return sets


def placeholders(shader: Shader, set: int, variables: list[Variable]) -> dict[int, str]:
    """Returns the types, by id, of members that pad out unused ids. An id alone does not set an offset."""
    lengths = {each.slot.binding: element_count(each.type) for each in variables if each.slot}
    types: dict[int, str] = {}
    for resource, kind, first in argument_ids(shader, set):
        used = lengths.get(first, 0)  # another stage's array may be longer
        first, count, type = first + used, extent(resource) - used, _PLACEHOLDERS[register(resource, kind)]
        if kind == "buffer" or count < 2:
            types |= dict.fromkeys(range(first, first + count), type)
        else:
            types[first] = f"array<{type}, {count}>"
    return types
