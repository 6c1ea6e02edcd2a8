"""Widens an input that has fewer components than the previous stage writes, since most APIs compare types.

in vec3 colour; use(colour);        in vec4 colour; use(colour.xyz);
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Type, Value, Vector, innermost, vector, with_innermost
from shadercc.ir.values import Storage, Variable
from shadercc.passes.memory.views import Direct, Elements, Finder, Location, View, relocate


def widen_inputs(shader: Shader, counts: Mapping[tuple[int | None, int], int]) -> None:
    """`counts` has the number of components that are written, by location and first component."""
    moved: dict[Variable, tuple[list[Variable], Finder]] = {}
    for narrow in shader.variables(Storage.INPUT):
        if count := counts.get((narrow.varying.location, narrow.varying.component)):
            type = with_innermost(narrow.type, vector(innermost(narrow.type).scalar, count))
            wide = replace(narrow, type=type)
            moved[narrow] = [wide], _finder(narrow, wide)
    relocate(shader, moved)


def _finder(narrow: Variable, wide: Variable) -> Finder:
    return lambda _: _view(narrow.type, Location(wide))


def _view(type: Type, location: Location) -> View:
    if isinstance(type, Array):
        return Elements(type, location, partial(_view, type.element))
    return _Leading(type, location) if isinstance(type, Vector) else Direct(type, location.at(0))


@dataclass(slots=True, eq=False, repr=False)
class _Leading(Direct):
    """The first components of a longer vector."""

    def load(self, builder: Builder) -> Value:
        return builder.leading(builder.load(self.place(builder)), self.type.count)

    def interpolate(self, builder: Builder, op: Op, operands: Sequence[Value]) -> Value:
        place = self.place(builder)
        return builder.leading(builder.emit(op, place.type, place, *operands), self.type.count)
