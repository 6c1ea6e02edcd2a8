"""Does what OpenGL's linker does: gives each name one location, binding or offset for a whole program."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from shadercc.frontends.opengl.std140 import alignment_of, round_up, size_of
from shadercc.spirv.opengl_notes import (
    DEFAULT_BLOCK,
    IMAGES,
    STORAGE_BLOCKS,
    TEXTURES,
    UNIFORM_BLOCKS,
    Interface,
    NamedResource,
    NamedVarying,
    Numbering,
    Uniform,
)

# OpenGL promises each stage this many of each class.
_BINDINGS = {UNIFORM_BLOCKS: 12, TEXTURES: 16, STORAGE_BLOCKS: 8, IMAGES: 8}


class Conflict(NamedTuple):
    """A name that two stages declare differently."""

    first: Interface
    second: Interface
    name: str
    cause: str
    is_varying: bool = False


class Linker:
    """Numbers the stages of a program, or one lone stage, so that all their variants share one layout."""

    def __init__(self, interfaces: Iterable[Interface], is_program: bool) -> None:
        interfaces = list(dict.fromkeys(interfaces))
        self._is_program = is_program
        self._uniforms = _laid_out(each for interface in interfaces for each in interface.uniforms)
        resources = [NamedResource(DEFAULT_BLOCK, UNIFORM_BLOCKS, 1, None)] * bool(self._uniforms)
        resources += (each for interface in interfaces for each in interface.resources)
        # A lone vertex shader counts down, and so keeps clear of any fragment shader, which counts up.
        counts_down = not is_program and any(each.stage == "vertex" for each in interfaces)
        self._bindings = _bindings(resources, counts_down)
        self._attributes = _locations(e for each in interfaces if each.stage == "vertex" for e in each.inputs)
        self._colours = _locations(e for each in interfaces if each.stage == "fragment" for e in each.outputs)

    def number(self, stages: Sequence[Interface]) -> list[Numbering]:
        """Numbers the stages of one variant, which must be in pipeline order."""
        first, last = stages[0], stages[-1]
        between = [
            self._attributes if first.stage == "vertex" else _locations(sorted(first.inputs, key=_name)),
            *(_locations(sorted((*a.outputs, *b.inputs), key=_name)) for a, b in pairwise(stages)),
            self._colours if last.stage == "fragment" else _locations(sorted(last.outputs, key=_name)),
        ]
        uniforms = self._uniforms_of(stages)
        return [
            Numbering(
                _chosen(stage.inputs, between[at]),
                _chosen(stage.outputs, between[at + 1]),
                tuple(self._bindings.items()),
                uniforms if stage.uniforms else (),
                self._is_program,
            )
            for at, stage in enumerate(stages)
        ]

    def _uniforms_of(self, stages: Sequence[Interface]) -> tuple[Uniform, ...]:
        """Each has this variant's type, and whatever initial value and location any of its stages gives."""
        own: dict[str, Uniform] = {}
        for each in (each for stage in stages for each in stage.uniforms):
            known = own.setdefault(each.name, each)
            own[each.name] = known._replace(
                initial_value=known.initial_value or each.initial_value,
                location=each.location if known.location is None else known.location,
            )
        return tuple(own.get(each.name, each)._replace(offset=each.offset) for each in self._uniforms)


def conflicts(stages: Sequence[Interface]) -> Iterator[Conflict]:
    """Yields what OpenGL would not link, except for the types that the stage checks compare."""
    for first, second in pairwise(stages):
        written = {each.name: each.members for each in first.outputs if each.location is None}
        for input in (each for each in second.inputs if each.location is None):
            if written.get(input.name, input.members) != input.members:
                cause = f"'{input.name}' has other members, or another order of them,"
                yield Conflict(first, second, input.name, cause, is_varying=True)
    for first, second in combinations(stages, 2):
        for name in sorted(_plain(first) & _opaque(second) | _opaque(first) & _plain(second)):
            yield Conflict(first, second, name, f"the uniform '{name}' has another type")
        theirs = {each.name: each for each in first.uniforms}
        for own in (each for each in second.uniforms if each.name in theirs):
            other = theirs[own.name]
            for what, here, there in (
                ("type", _without_precision(own), _without_precision(other)),
                ("initial value", _initial_text(own), _initial_text(other)),
                ("location", own.location, other.location),
            ):
                if here != there and None not in (here, there):
                    yield Conflict(first, second, own.name, f"the uniform '{own.name}' has another {what}")
                    break
        bound = {each[:2]: each.binding for each in first.resources if each.binding is not None}
        for resource in second.resources:
            if resource.binding is not None and bound.get(resource[:2], resource.binding) != resource.binding:
                yield Conflict(first, second, resource.name, f"'{resource.name}' has another binding")


def _plain(stage: Interface) -> set[str]:
    return {each.name for each in stage.uniforms}


def _opaque(stage: Interface) -> set[str]:
    return {each.name for each in stage.resources if each.set in (TEXTURES, IMAGES)}


def _without_precision(uniform: Uniform) -> str:
    return repr(uniform.type).replace("relaxed=True", "relaxed=False")


def _initial_text(uniform: Uniform) -> str | None:
    """As text, a NaN equals itself."""
    return repr(uniform.initial_value) if uniform.initial_value else None


def _name(varying: NamedVarying) -> str:
    return varying.name


def _chosen(varyings: Sequence[NamedVarying], locations: Mapping[str, int]) -> tuple[tuple[str, int], ...]:
    return tuple((each.name, locations[each.name]) for each in varyings if each.location is None)


def _laid_out(uniforms: Iterable[Uniform]) -> list[Uniform]:
    """Gives offsets in the order of first declaration. A name gets room for the largest of its types."""
    declared: dict[str, list[Uniform]] = {}
    for each in uniforms:
        declared.setdefault(each.name, []).append(each)
    placed, end = [], 0
    for alike in declared.values():
        largest = max(alike, key=lambda each: size_of(each.type))
        offset = round_up(end, max(alignment_of(each.type) for each in alike))
        placed.append(largest._replace(offset=offset))
        end = offset + size_of(largest.type)
    return placed


def _locations(varyings: Iterable[NamedVarying]) -> dict[str, int]:
    return _allocated([(each.name, each.locations, each.location) for each in varyings], None)


def _bindings(resources: Sequence[NamedResource], counts_down: bool) -> dict[tuple[int, str], int]:
    return {
        (set, name): binding
        for set, limit in _BINDINGS.items()
        for name, binding in _allocated(
            [(each.name, each.elements, each.binding) for each in resources if each.set == set],
            limit if counts_down else None,
        ).items()
    }


def _allocated(wanted: Sequence[tuple[str, int, int | None]], down_from: int | None) -> dict[str, int]:
    """Gives each name a run of numbers: the one that it asks for, or else the first that is free."""
    lengths = {name: length for name, length, _ in sorted(wanted, key=lambda each: each[1])}  # the longest
    firsts = {name: first for name, _, first in reversed(wanted) if first is not None}
    runs = [range(first, first + length) for _, length, first in wanted if first is not None]

    def is_free(first: int, length: int) -> bool:
        return all(first + length <= run.start or first >= run.stop for run in runs)

    for name in dict.fromkeys(name for name, _, _ in wanted if name not in firsts):
        length = lengths[name]
        high = range(down_from - length, -1, -1) if down_from else ()
        candidates = (*high, *sorted({0, *(run.stop for run in runs)}))
        firsts[name] = next(each for each in candidates if is_free(each, length))
        runs.append(range(firsts[name], firsts[name] + length))
    return firsts
