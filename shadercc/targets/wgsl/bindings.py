"""Gives each declaration a binding in its set's group.

Stages are translated apart but share a layout, so a number follows from what is declared, never from what
is used: a resource's first declaration keeps its binding, and each further one is 100 higher. Those of
shadercc's own start at 900.
"""

from itertools import chain

from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Image, Sampler, innermost
from shadercc.ir.values import Resource, Slot, Storage, Variable
from shadercc.passes.host_values import gather_host_values
from shadercc.reflect.slots import use_of
from shadercc.targets.wgsl.refusal import refuse

_STEP, _OWN, _LIMIT = 100, 900, 1000
_HOST_BINDINGS = {Stage.VERTEX: _OWN + 1, Stage.FRAGMENT: _OWN + 2, Stage.COMPUTE: _OWN + 3}
_MOST_RESERVED = 128  # for one resource; past that, only what is used gets a binding


def _parts(resource: Resource) -> int:
    inner = innermost(resource.type)
    return 2 if isinstance(inner, Image) and inner.form.combined else 1


def _has_twins(resource: Resource) -> bool:
    return len({use.compares for use in resource.uses}) > 1


def _rank(variable: Variable, resource: Resource) -> int:
    """By element, each texture before its sampler, and those that compare after any that do not."""
    is_second = _parts(resource) == 2 and isinstance(variable.type, Sampler)
    element = (variable.element or 0) + resource.extent * (_has_twins(resource) and use_of(variable).compares)
    return element * _parts(resource) + is_second


def assign_bindings(shader: Shader) -> None:
    declared = [each for each in shader.resources if each.storage is not Storage.PUSH_CONSTANTS]
    declared.sort(key=lambda each: each.slot[:2])
    kept = {each.slot for each in declared}
    taken = {Slot(0, binding) for binding in (_OWN, *_HOST_BINDINGS.values())}

    def take(resource: Resource, rank: int) -> Slot | None:
        higher = range(resource.binding + _STEP * rank, _LIMIT, _STEP)
        for binding in chain(higher, reversed(range(_LIMIT))):
            slot = Slot(resource.set, binding)
            if slot not in taken and (slot not in kept or (slot == resource.slot and not rank)):
                taken.add(slot)
                return slot
        return None

    counts = {
        each: min(each.extent * _parts(each) * (1 + _has_twins(each)), _MOST_RESERVED) for each in declared
    }
    wanted = sorted(
        ((rank, each) for each in declared for rank in range(counts[each])), key=lambda pair: pair[0]
    )
    reserved = {(resource, rank): take(resource, rank) for rank, resource in wanted}
    for variable in shader.variables(Storage.HANDLE, Storage.UNIFORM_BUFFER, Storage.STORAGE_BUFFER):
        assert variable.resource
        key = (variable.resource, _rank(variable, variable.resource))
        variable.slot = reserved.pop(key, None) or take(*key)
        if variable.slot is None:
            raise refuse(variable.origin, f"more than {_LIMIT} bindings in one group")
    for variable in shader.variables(Storage.PUSH_CONSTANTS):
        variable.slot = Slot(0, _OWN)
    gather_host_values(shader, Slot(0, _HOST_BINDINGS[shader.stage]))
