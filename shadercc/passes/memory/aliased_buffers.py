"""Makes one array of words of the storage buffers at one binding, if any of them is written.

    buffer A { float a[]; }; buffer B { uint b[]; };  a[i]        buffer A { uint words[]; };  float(words[i])

Neither Metal nor WebGPU lets one buffer be bound twice if either binding can write it.
"""

from collections import defaultdict
from dataclasses import replace

from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT, Member, Strides, Struct, array
from shadercc.ir.values import Storage, Variable
from shadercc.passes.memory.raw_buffers import Words
from shadercc.passes.memory.views import Finder, Location, relocate


def merge_aliased_buffers(shader: Shader) -> None:
    """Merges aliased buffers, but not arrays of them. Any that is not `readonly` counts as written."""
    bindings: dict[object, list[Variable]] = defaultdict(list)
    for variable in shader.variables(Storage.STORAGE_BUFFER):
        if not variable.is_descriptor_array:
            bindings[variable.resource and variable.resource.slot, variable.element].append(variable)
    moved: dict[Variable, tuple[list[Variable], Finder]] = {}
    for first, *others in bindings.values():
        if others and not all("readonly" in each.qualifiers for each in (first, *others)):
            block = Struct(str(first.type), (Member("words", array(UINT, 0), 0, Strides((4,))),))
            aliases = tuple(each.resource for each in others if each.resource)
            qualifiers = first.qualifiers.union(*(each.qualifiers for each in others)) - {"readonly"}
            merged = replace(first, type=block, qualifiers=qualifiers, aliases=aliases)
            moved |= {each: ([merged], _in_words(each, merged)) for each in (first, *others)}
    relocate(shader, moved)


def _in_words(variable: Variable, merged: Variable) -> Finder:
    return lambda _: Words(variable.type, Location(merged, (0,)), False, Strides())
