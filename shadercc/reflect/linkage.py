"""What one stage of one variant needs to know about the rest of its program.

It is plain data, so that workers can exchange it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shadercc.ir.shader import PassedOn, Primitives
from shadercc.ir.types import innermost
from shadercc.ir.values import Resource, Use
from shadercc.reflect.describe import kind_of
from shadercc.reflect.model import StageVariable
from shadercc.spirv.hlsl_notes import Register


class ResourceKey(NamedTuple):
    """Identifies a resource across modules. Different kinds may share a binding, as HLSL's registers do."""

    set: int
    binding: int
    kind: str
    alias: int  # numbers a module's resources whose other fields are equal


class SharedResource(NamedTuple):
    """A resource, with the declarations of all stages and variants merged."""

    key: ResourceKey
    names: tuple[str, ...]  # of its variables and of their blocks
    most: int  # the most array elements that any declaration has
    is_readonly: bool
    uses: tuple[Use, ...]
    register: Register | None = None


class Linkage(NamedTuple):
    """The facts about a program that `passes/interface/link.py` applies to one of its shaders."""

    resources: tuple[SharedResource, ...]
    colours: int  # the most render targets that any variant writes
    suffixes: tuple[tuple[ResourceKey, str], ...] = ()
    next_inputs: tuple[StageVariable, ...] = ()  # the next stage's inputs, whose qualifiers outputs take
    # The location and component of each unused input that nothing writes.
    dropped: tuple[tuple[int | None, int], ...] = ()
    # The previous stage's outputs, which this one ignores but must declare.
    added: tuple[StageVariable, ...] = ()
    # The inputs that are narrower than their outputs, each with the output's number of components.
    widened: tuple[tuple[tuple[int | None, int], int], ...] = ()
    invariant: tuple[tuple[int | None, int], ...] = ()  # the previous stage's invariant outputs
    primitives: Primitives | None = None  # the modes of both tessellation stages, merged
    is_last: bool = True  # whether it is the last stage before the rasteriser
    preceding: PassedOn = PassedOn()
    links_by_location: bool = False  # instead of by the semantics of HLSL sources
    is_program: bool = False  # false if it covers only the variants of one stage

    def __hash__(self) -> int:
        return len(self.resources)  # a cheap hash: a dict holds few linkages, and mostly the same object


def keyed(resources: Iterable[Resource]) -> Iterator[tuple[ResourceKey, Resource]]:
    """Pairs each resource with its key."""
    seen = Counter[ResourceKey]()
    for resource in resources:
        key = ResourceKey(
            resource.set, resource.binding, kind_of(resource.storage, innermost(resource.type)), 0
        )
        yield key._replace(alias=seen[key]), resource
        seen[key] += 1
