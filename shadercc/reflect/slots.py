"""Assigns slots to resources.

Every declared resource gets one, so that no slot moves when another resource becomes unused.
"""

import math
from bisect import bisect_right, insort
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from shadercc.errors import OptionError
from shadercc.ir.shader import Shader
from shadercc.ir.types import COMPARISON_SAMPLER, Image, element_count, innermost
from shadercc.ir.values import Resource, Slot, Storage, Use, Variable

HOST_STRIDE = 16  # bytes for each host value in their buffer, and for each element of one


def use_of(variable: Variable) -> Use:
    """Returns how a texture or sampler is used. Comparison must have been inferred already."""
    inner, sampler = innermost(variable.type), variable.sampler
    compares = inner.form.comparison if isinstance(inner, Image) else inner is COMPARISON_SAMPLER
    return (
        Use(compares, (sampler.set, sampler.binding), element_count(sampler.type))
        if sampler
        else Use(compares)
    )


def bound_resources(shader: Shader) -> list[Resource]:
    """Returns the resources that need a slot, in the order in which they get one."""
    bound = (each for each in shader.resources if each.storage is not Storage.PUSH_CONSTANTS)
    return sorted(bound, key=lambda each: (not each.is_pinned, each.was_pushed, each.set, each.binding))


def source_identity(resource: Resource) -> Hashable:
    """Returns a key that is equal for resources that share one descriptor on Vulkan."""
    inner = innermost(resource.type)
    kind = inner.form.storage if isinstance(inner, Image) else resource.storage
    return kind, resource.was_pushed, resource.set, resource.binding, resource.extent


class _SlotRange(NamedTuple):
    first: int
    end: int
    owner: Resource | None


class SlotTable:
    """Allocates the slots of one class, such as Direct3D's t registers in one space."""

    def __init__(self, name: str, limit: float = math.inf, reserved: Iterable[int] = ()) -> None:
        self.name = name
        self.limit = limit
        self._ranges = [_SlotRange(each, each + 1, None) for each in sorted(set(reserved))]  # kept sorted

    def __contains__(self, number: object) -> bool:
        return isinstance(number, int) and self._first_overlap(number, 1) is not None

    @property
    def end(self) -> int:
        """The number after the highest allocated slot."""
        return self._ranges[-1].end if self._ranges else 0

    def _first_overlap(self, first: int, count: int) -> _SlotRange | None:
        at = bisect_right(self._ranges, first, key=attrgetter("end"))
        return (
            self._ranges[at]
            if count and at < len(self._ranges) and self._ranges[at].first < first + count
            else None
        )

    def allocate_at(self, resource: Resource, first: int, count: int) -> bool:
        is_free = self._first_overlap(first, count) is None
        if is_free and count:
            insort(self._ranges, _SlotRange(first, first + count, resource))
        return is_free

    def allocate_lowest(self, resource: Resource, count: int) -> int:
        first = 0
        for allocated in self._ranges:
            if first + count <= allocated.first:
                break
            first = allocated.end
        self.allocate_at(resource, first, count)
        return first

    def allocate_preferred(self, resource: Resource, count: int) -> bool:
        """Tries the resource's preferred slot. Failing is an error if the option `bindings` chose it."""
        first = resource.home.binding
        if first + count <= self.limit and self.allocate_at(resource, first, count):
            return True
        if not resource.is_pinned:
            return False
        where = f"'bindings' puts {resource} at {self.name} {first}"
        if first + count > self.limit:
            raise OptionError(f"{where}, and the last is {self.limit - 1}")
        taken = self._first_overlap(first, count)
        owner = taken and taken.owner
        raise OptionError(f"{where}, where it collides with {owner or 'a slot that the target keeps'}")


def number_resources(
    resources: Sequence[Resource],
    table_of: Callable[[Resource], SlotTable],
    identity: Callable[[Resource], Hashable] = lambda each: each,
    extent: Callable[[Resource], int] = lambda each: each.extent,
) -> dict[Resource, int]:
    """Returns each resource's first slot: its preferred one if that is free, or else the lowest free one."""
    firsts: dict[Hashable, int] = {}
    for resource in resources:
        if identity(resource) not in firsts and table_of(resource).allocate_preferred(
            resource, extent(resource)
        ):
            firsts[identity(resource)] = resource.home.binding
    for resource in resources:
        if identity(resource) not in firsts:
            firsts[identity(resource)] = table_of(resource).allocate_lowest(resource, extent(resource))
    return {each: firsts[identity(each)] for each in resources}


def number_variables(
    variables: Sequence[Variable],
    firsts: dict[Resource, int],
    table_of: Callable[[Resource], SlotTable],
    by_use: bool,
) -> dict[Variable, int]:
    """Returns each variable's first slot.

    A resource's second and later declarations get new slots, which with `by_use` are the same throughout a
    program.
    """
    placed: set[Resource] = set()
    slots_by_use: dict[tuple[Resource, Use], int] = {}
    for resource in firsts if by_use else ():
        for use in resource.uses:
            if resource in placed or use.samplers > 1:
                slots_by_use[resource, use] = table_of(resource).allocate_lowest(
                    resource, resource.extent * use.samplers
                )
            else:
                slots_by_use[resource, use] = firsts[resource]
                placed.add(resource)
    numbers = {}
    for variable in variables:
        source, count = variable.resource, element_count(variable.type)
        assert source is not None
        if variable.element is not None:
            numbers[variable] = firsts[source] + variable.element
        elif (source, use_of(variable)) in slots_by_use:
            numbers[variable] = slots_by_use[source, use_of(variable)]
        elif source in placed or count != element_count(source.type):
            numbers[variable] = table_of(source).allocate_lowest(source, count)
        else:
            numbers[variable] = firsts[source]
            placed.add(source)
    return numbers


def number_descriptors(shader: Shader) -> None:
    """Assigns Vulkan bindings.

    An array takes one binding, and resources that share one in the source may still share it.
    """
    resources = bound_resources(shader)
    firsts = {each: each.binding for each in resources}
    if any(each.wanted for each in resources):
        tables = {each.home.set: SlotTable(f"set {each.home.set}, binding") for each in resources}
        firsts = number_resources(resources, lambda each: tables[each.home.set], source_identity, lambda _: 1)
    shader.reserved = {(each, False): Slot(each.home.set, firsts[each]) for each in resources}
    for variable in shader.globals:
        variable.slot = shader.reserved.get((variable.resource, False)) if variable.resource else None
    _warn_of_collisions(shader)


def _warn_of_collisions(shader: Shader) -> None:
    """Warns of descriptors of different types at one binding, as Slang makes of b0 and t0.

    Arrays are exempt: those that share a binding are an intended heap of mutable descriptors.
    """
    owners: dict[Slot, Resource] = {}
    for variable in shader.globals:
        if variable.slot and (own := variable.resource) and innermost(own.type) is own.type:
            first = owners.setdefault(variable.slot, own)
            if _descriptor_type(first) != _descriptor_type(own):
                cause = f"{first} and {own} have one binding, which Vulkan does not allow"
                shader.warn(variable.origin, f"{cause}; the option bindings='compact' parts them")


def _descriptor_type(resource: Resource) -> Hashable:
    return resource.storage, isinstance(resource.type, Image) and resource.type.form.storage
