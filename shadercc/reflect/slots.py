"""Numbers resources for targets that have no descriptor sets."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from shadercc.ir.types import COMPARISON_SAMPLER, Image, element_count, innermost
from shadercc.ir.values import BLOCK_STORAGES, Resource, Slot, Use, Variable

HOST_STRIDE = 16  # bytes for each host value in their buffer, and for each element of one


def use_of(variable: Variable) -> Use:
    """Of a texture or a sampler, once comparison is inferred."""
    inner, sampler = innermost(variable.type), variable.sampler
    compares = inner.form.comparison if isinstance(inner, Image) else inner is COMPARISON_SAMPLER
    return (
        Use(compares, (sampler.set, sampler.binding), element_count(sampler.type))
        if sampler
        else Use(compares)
    )


def flatten_sets(
    resources: Sequence[Resource],
    variables: Sequence[Variable],
    space_of: Callable[[Resource], Hashable],
    buffers_share: bool,
    reserved: Mapping[Hashable, Iterable[int]],
    limit: float = math.inf,
    by_use: bool = False,
) -> dict[Hashable, set[int]]:
    """Gives each variable a slot in its resource's space; an array takes one for each element.

    A resource keeps its binding unless one that sorts before it took that number, or it is past
    `limit`. All that the module declares are numbered, so that a slot does not move when another resource
    falls out of use. With `by_use`, so is each use that a program makes of them. Returns the numbers that
    are taken in each space.
    """
    taken: dict[Hashable, set[int]] = defaultdict(
        set, {space: set(slots) for space, slots in reserved.items()}
    )
    first_slots: dict[Hashable, int] = {}

    def take(resource: Resource, first: int, count: int) -> bool:
        slots, space = range(first, first + count), taken[space_of(resource)]
        is_free = space.isdisjoint(slots)
        space.update(slots if is_free else ())
        return is_free

    def take_lowest(resource: Resource, count: int) -> int:
        first = 0
        while not take(resource, first, count):
            first += 1
        return first

    def identity(resource: Resource) -> Hashable:
        """Buffers may share a slot as they share a binding. Textures of two types may not."""
        is_buffer = buffers_share and resource.storage in BLOCK_STORAGES
        return (resource.storage, resource.set, resource.binding, resource.extent) if is_buffer else resource

    ordered = sorted(resources, key=lambda resource: (resource.set, resource.binding))
    for resource in ordered:
        count = resource.extent
        may_stay = identity(resource) not in first_slots and resource.binding + count <= limit
        if may_stay and take(resource, resource.binding, count):
            first_slots[identity(resource)] = resource.binding
    for resource in ordered:
        if identity(resource) not in first_slots:
            first_slots[identity(resource)] = take_lowest(resource, resource.extent)
    placed: set[Resource] = set()
    used_slots: dict[tuple[Resource, Use], int] = {}
    for resource in ordered if by_use else ():
        for use in resource.uses:
            if resource in placed or use.samplers > 1:
                used_slots[resource, use] = take_lowest(resource, resource.extent * use.samplers)
            else:
                used_slots[resource, use] = first_slots[identity(resource)]
                placed.add(resource)
    for variable in variables:
        source, count = variable.resource, element_count(variable.type)
        assert source is not None
        if variable.element is not None:
            variable.slot = Slot(None, first_slots[identity(source)] + variable.element)
        elif (source, use_of(variable)) in used_slots:
            variable.slot = Slot(None, used_slots[source, use_of(variable)])
        elif source in placed or count != element_count(source.type):
            variable.slot = Slot(None, take_lowest(source, count))
        else:
            variable.slot = Slot(None, first_slots[identity(source)])
            placed.add(source)
    return taken
