"""Gives each declaration a binding in its set's group.

Stages are translated apart but share a layout, so a number follows from what is declared, never from what
is used: a resource's first declaration keeps its binding, and each further one is 100 higher. Those of
shadercc's own start at 900.
"""

from itertools import chain

from shadercc.errors import OptionError
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Image, Sampler, innermost
from shadercc.ir.values import Resource, Slot, Variable
from shadercc.passes.memory.host_values import gather_host_values
from shadercc.reflect.slots import Table, bound_resources, use_of
from shadercc.targets.slots import bound_variables, is_used_both_ways, place_push_constants
from shadercc.targets.wgsl.dialect import refuse

_STEP, _OWN, _LIMIT = 100, 900, 1000
_HOST_BINDINGS = {Stage.VERTEX: _OWN + 1, Stage.FRAGMENT: _OWN + 2, Stage.COMPUTE: _OWN + 3}
_MOST_GROUPS = 4
_MOST_RESERVED = 128  # for one resource; past that, only what is used gets a binding


def _parts(resource: Resource) -> int:
    inner = innermost(resource.type)
    return 2 if isinstance(inner, Image) and inner.form.combined else 1


def _rank(variable: Variable, resource: Resource) -> int:
    """By element, each texture before its sampler, and those that compare after any that do not."""
    is_second = _parts(resource) == 2 and isinstance(variable.type, Sampler)
    element = (variable.element or 0) + resource.extent * (
        is_used_both_ways(resource) and use_of(variable).compares
    )
    return element * _parts(resource) + is_second


def assign_bindings(shader: Shader, is_compact: bool) -> None:
    declared = bound_resources(shader)
    groups = {each.home.set: Table(f"group {each.home.set}, binding", _LIMIT) for each in declared}
    groups[0] = Table("group 0, binding", _LIMIT, (_OWN, *_HOST_BINDINGS.values()))
    for resource in declared:
        if resource.is_pinned and (resource.home.set or 0) >= _MOST_GROUPS:
            raise OptionError(
                f"'bindings' puts {resource} in group {resource.home.set}, and the last is {_MOST_GROUPS - 1}"
            )

    def take(resource: Resource, rank: int) -> int | None:
        higher = range(_LIMIT) if is_compact else range(resource.home.binding + _STEP * rank, _LIMIT, _STEP)
        group = groups[resource.home.set]
        return next(
            (each for each in chain(higher, reversed(range(_LIMIT))) if group.take(resource, each, 1)), None
        )

    reserved: dict[tuple[Resource, int], int | None] = {
        (each, 0): each.home.binding
        for each in declared
        if not is_compact and groups[each.home.set].take_wanted(each, 1)
    }
    counts = {
        each: min(each.extent * _parts(each) * (1 + is_used_both_ways(each)), _MOST_RESERVED)
        for each in declared
    }
    wanted = [(each, rank) for each in declared for rank in range(counts[each])]
    for key in wanted if is_compact else sorted(wanted, key=lambda key: key[1]):
        reserved[key] = reserved[key] if key in reserved else take(*key)
    for (resource, rank), binding in reserved.items():
        if rank < _parts(resource) and binding is not None:
            shader.reserved[resource, bool(rank)] = Slot(resource.home.set, binding)
    for variable in bound_variables(shader):
        assert variable.resource
        key = (variable.resource, _rank(variable, variable.resource))
        if (binding := reserved.pop(key) if key in reserved else take(*key)) is None:
            raise refuse(variable.origin, f"{variable.resource} past the {_LIMIT} bindings of a group")
        variable.slot = Slot(variable.resource.home.set, binding)
    place_push_constants(shader, Slot(0, _OWN))
    gather_host_values(shader, Slot(0, _HOST_BINDINGS[shader.stage]))
