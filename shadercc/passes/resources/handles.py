"""Shared by the passes that declare an image or sampler again, as another type."""

from collections.abc import Hashable

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import root
from shadercc.ir.types import Type, Value, with_innermost
from shadercc.ir.values import Variable


class Redeclared:
    """Makes one new variable for each old one and type. Old ones go when nothing uses them."""

    def __init__(self) -> None:
        self._variables: dict[Hashable, Variable] = {}

    def place(self, builder: Builder, place: Value, type: Type) -> Value:
        old = root(place)
        if (old, type) not in self._variables:
            new = self._variables[old, type] = builder.shader.add(old.copy())
            new.type = with_innermost(old.type, type)
        return builder.rebased(place, self._variables[old, type])
