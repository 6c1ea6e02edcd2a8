"""Numbers resources. All that are declared get a slot, so that none moves when another falls out of use."""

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
    """Of a texture or a sampler, once comparison is inferred."""
    inner, sampler = innermost(variable.type), variable.sampler
    compares = inner.form.comparison if isinstance(inner, Image) else inner is COMPARISON_SAMPLER
    return (
        Use(compares, (sampler.set, sampler.binding), element_count(sampler.type))
        if sampler
        else Use(compares)
    )


def bound_resources(shader: Shader) -> list[Resource]:
    """In the order in which they get their numbers."""
    bound = (each for each in shader.resources if each.storage is not Storage.PUSH_CONSTANTS)
    return sorted(bound, key=lambda each: (not each.is_pinned, each.was_pushed, each.set, each.binding))


def source_identity(resource: Resource) -> Hashable:
    """The same for those that Vulkan gives one descriptor."""
    inner = innermost(resource.type)
    kind = inner.form.storage if isinstance(inner, Image) else resource.storage
    return kind, resource.was_pushed, resource.set, resource.binding, resource.extent


class _Run(NamedTuple):
    first: int
    end: int
    owner: Resource | None


class Table:
    """One range of numbers, such as Direct3D's t registers in one space."""

    def __init__(self, name: str, limit: float = math.inf, reserved: Iterable[int] = ()) -> None:
        self.name = name
        self.limit = limit
        self._runs: list[_Run] = [_Run(each, each + 1, None) for each in sorted(set(reserved))]  # in order

    def __contains__(self, number: object) -> bool:
        return isinstance(number, int) and self._first_among(number, 1) is not None

    @property
    def end(self) -> int:
        """The number past all that are taken."""
        return self._runs[-1].end if self._runs else 0

    def _first_among(self, first: int, count: int) -> _Run | None:
        at = bisect_right(self._runs, first, key=attrgetter("end"))
        return (
            self._runs[at]
            if count and at < len(self._runs) and self._runs[at].first < first + count
            else None
        )

    def take(self, resource: Resource, first: int, count: int) -> bool:
        is_free = self._first_among(first, count) is None
        if is_free and count:
            insort(self._runs, _Run(first, first + count, resource))
        return is_free

    def take_lowest(self, resource: Resource, count: int) -> int:
        first = 0
        for run in self._runs:
            if first + count <= run.first:
                break
            first = run.end
        self.take(resource, first, count)
        return first

    def take_wanted(self, resource: Resource, count: int) -> bool:
        """What the option `bindings` asks for is an error if it cannot be had."""
        first = resource.home.binding
        if first + count <= self.limit and self.take(resource, first, count):
            return True
        if not resource.is_pinned:
            return False
        where = f"'bindings' puts {resource} at {self.name} {first}"
        if first + count > self.limit:
            raise OptionError(f"{where}, and the last is {self.limit - 1}")
        taken = self._first_among(first, count)
        rival = taken and taken.owner
        raise OptionError(f"{where}, where it collides with {rival or 'a slot that the target keeps'}")


def number(
    resources: Sequence[Resource],
    table_of: Callable[[Resource], Table],
    identity: Callable[[Resource], Hashable] = lambda each: each,
    extent: Callable[[Resource], int] = lambda each: each.extent,
) -> dict[Resource, int]:
    """Each gets the number that it wants, unless an earlier one did; then the lowest that is free."""
    firsts: dict[Hashable, int] = {}
    for resource in resources:
        if identity(resource) not in firsts and table_of(resource).take_wanted(resource, extent(resource)):
            firsts[identity(resource)] = resource.home.binding
    for resource in resources:
        if identity(resource) not in firsts:
            firsts[identity(resource)] = table_of(resource).take_lowest(resource, extent(resource))
    return {each: firsts[identity(each)] for each in resources}


def number_variables(
    variables: Sequence[Variable],
    firsts: dict[Resource, int],
    table_of: Callable[[Resource], Table],
    by_use: bool,
) -> dict[Variable, int]:
    """A resource's further declarations get further numbers; with `by_use`, the same throughout a program."""
    placed: set[Resource] = set()
    of_uses: dict[tuple[Resource, Use], int] = {}
    for resource in firsts if by_use else ():
        for use in resource.uses:
            if resource in placed or use.samplers > 1:
                of_uses[resource, use] = table_of(resource).take_lowest(
                    resource, resource.extent * use.samplers
                )
            else:
                of_uses[resource, use] = firsts[resource]
                placed.add(resource)
    numbers = {}
    for variable in variables:
        source, count = variable.resource, element_count(variable.type)
        assert source is not None
        if variable.element is not None:
            numbers[variable] = firsts[source] + variable.element
        elif (source, use_of(variable)) in of_uses:
            numbers[variable] = of_uses[source, use_of(variable)]
        elif source in placed or count != element_count(source.type):
            numbers[variable] = table_of(source).take_lowest(source, count)
        else:
            numbers[variable] = firsts[source]
            placed.add(source)
    return numbers


def number_descriptors(shader: Shader) -> None:
    """For Vulkan, where an array takes one binding, and those that share one in the source may go on so."""
    resources = bound_resources(shader)
    firsts = {each: each.binding for each in resources}
    if any(each.wanted for each in resources):
        tables = {each.home.set: Table(f"set {each.home.set}, binding") for each in resources}
        firsts = number(resources, lambda each: tables[each.home.set], source_identity, lambda _: 1)
    shader.reserved = {(each, False): Slot(each.home.set, firsts[each]) for each in resources}
    for variable in shader.globals:
        variable.slot = shader.reserved.get((variable.resource, False)) if variable.resource else None
    _warn_of_collisions(shader)


def _warn_of_collisions(shader: Shader) -> None:
    """As of b0 and t0 in Slang. Arrays that share a binding are a heap of mutable descriptors, and meant."""
    owners: dict[Slot, Resource] = {}
    for variable in shader.globals:
        if variable.slot and (own := variable.resource) and innermost(own.type) is own.type:
            first = owners.setdefault(variable.slot, own)
            if _descriptor(first) != _descriptor(own):
                cause = f"{first} and {own} have one binding, which Vulkan does not allow"
                shader.warn(variable.origin, f"{cause}; the option bindings='compact' parts them")


def _descriptor(resource: Resource) -> Hashable:
    return resource.storage, isinstance(resource.type, Image) and resource.type.form.storage
