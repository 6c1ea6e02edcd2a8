"""Gives each declaration a binding in its set's group.

Stages are translated separately but share a layout, so a number follows from what is declared, never from
what is used: a resource's first declaration keeps its binding, and each further one is 100 higher. The
bindings that shadercc adds start at 900.
"""

from itertools import chain

from shadercc.errors import OptionError
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Image, Sampler, innermost
from shadercc.ir.values import Resource, Slot, Variable
from shadercc.passes.memory.host_values import gather_host_values
from shadercc.reflect.slots import SlotTable, bound_resources, use_of
from shadercc.targets.slots import bound_variables, is_used_both_ways, place_push_constants
from shadercc.targets.wgsl.dialect import refuse

_STEP, _FIRST_ADDED, _LIMIT = 100, 900, 1000
_HOST_BINDINGS = {
    Stage.VERTEX: _FIRST_ADDED + 1,
    Stage.FRAGMENT: _FIRST_ADDED + 2,
    Stage.COMPUTE: _FIRST_ADDED + 3,
}
_MAX_GROUPS = 4
_MAX_RESERVED = 128  # for one resource; past that, only what is used gets a binding


def _parts(resource: Resource) -> int:
    inner = innermost(resource.type)
    return 2 if isinstance(inner, Image) and inner.form.combined else 1


def _rank(variable: Variable, resource: Resource) -> int:
    """Returns a declaration's position among those of its resource.

    They are ordered by element, each texture before its sampler, and those that compare come last.
    """
    is_second = _parts(resource) == 2 and isinstance(variable.type, Sampler)
    element = (variable.element or 0) + resource.extent * (
        is_used_both_ways(resource) and use_of(variable).compares
    )
    return element * _parts(resource) + is_second


def assign_bindings(shader: Shader, is_compact: bool) -> None:
    declared = bound_resources(shader)
    groups = {each.home.set: SlotTable(f"group {each.home.set}, binding", _LIMIT) for each in declared}
    groups[0] = SlotTable("group 0, binding", _LIMIT, (_FIRST_ADDED, *_HOST_BINDINGS.values()))
    for resource in declared:
        if resource.is_pinned and (resource.home.set or 0) >= _MAX_GROUPS:
            raise OptionError(
                f"'bindings' puts {resource} in group {resource.home.set}, and the last is {_MAX_GROUPS - 1}"
            )

    def allocate(resource: Resource, rank: int) -> int | None:
        higher = range(_LIMIT) if is_compact else range(resource.home.binding + _STEP * rank, _LIMIT, _STEP)
        group = groups[resource.home.set]
        return next(
            (each for each in chain(higher, reversed(range(_LIMIT))) if group.allocate_at(resource, each, 1)),
            None,
        )

    reserved: dict[tuple[Resource, int], int | None] = {
        (each, 0): each.home.binding
        for each in declared
        if not is_compact and groups[each.home.set].allocate_preferred(each, 1)
    }
    counts = {
        each: min(each.extent * _parts(each) * (1 + is_used_both_ways(each)), _MAX_RESERVED)
        for each in declared
    }
    wanted = [(each, rank) for each in declared for rank in range(counts[each])]
    for key in wanted if is_compact else sorted(wanted, key=lambda key: key[1]):
        reserved[key] = reserved[key] if key in reserved else allocate(*key)
    for (resource, rank), binding in reserved.items():
        if rank < _parts(resource) and binding is not None:
            shader.reserved[resource, bool(rank)] = Slot(resource.home.set, binding)
    for variable in bound_variables(shader):
        assert variable.resource
        key = (variable.resource, _rank(variable, variable.resource))
        if (binding := reserved.pop(key) if key in reserved else allocate(*key)) is None:
            raise refuse(variable.origin, f"{variable.resource} past the {_LIMIT} bindings of a group")
        variable.slot = Slot(variable.resource.home.set, binding)
    place_push_constants(shader, Slot(0, _FIRST_ADDED))
    gather_host_values(shader, Slot(0, _HOST_BINDINGS[shader.stage]))
