"""The combinations of defines and specialisation constants in which a shader is built."""

import math
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from copy import copy
from itertools import islice, product
from typing import NamedTuple

from shadercc.errors import OptionError
from shadercc.frontends.recipe import Recipe
from shadercc.targets.target import Target

AxisValue = bool | int | float | str
Axes = Mapping[str, Iterable[AxisValue]]

_LONGEST_NAME = 100
_NOT_IN_NAMES = re.compile(r"[^\w.+-]", re.ASCII)
_MOST_TO_FILTER = 1 << 20


class Variant(NamedTuple):
    """One value for each axis."""

    values: tuple[tuple[str, AxisValue], ...] = ()  # by axis, in order of name
    constants: frozenset[str] = frozenset()  # the axes that are not defines

    def __str__(self) -> str:
        return " ".join(f"{axis}={value}" for axis, value in self.values)

    @property
    def name(self) -> str:
        """The variant's part of a file name. It depends on no other variant, nor on the order of the axes."""
        exact = "+".join([f"{axis}-{value_text(value)}" for axis, value in self.values])
        safe = _NOT_IN_NAMES.sub("_", exact)
        if safe == exact and len(exact) <= _LONGEST_NAME:
            return exact
        return f"{safe[: _LONGEST_NAME - 9]}-{zlib.crc32(exact.encode(errors='replace')):08x}"

    @property
    def constant_values(self) -> tuple[tuple[str, AxisValue], ...]:
        """The values of the axes that are specialisation constants."""
        return tuple(each for each in self.values if each[0] in self.constants) if self.constants else ()

    def with_constants(self, target: Target) -> Target:
        return target.with_options(constants=dict(self.constant_values)) if self.constants else target

    def with_defines(self, recipe: Recipe) -> Recipe:
        if recipe.language == "spirv" or not self.values:
            return recipe
        own = ((axis, value) for axis, value in self.values if axis not in self.constants)
        return recipe.with_defines(
            {axis: None if value is False else value_text(value) for axis, value in own}
        )


def value_text(value: AxisValue) -> str:
    """Returns a value as file names, defines and packs spell it."""
    return str(int(value) if isinstance(value, bool) else value)


class Variants:
    """Every combination of the axes' values that `filter` accepts. Each axis's first value is its default."""

    def __init__(
        self,
        defines: Axes | None = None,
        *,
        constants: Mapping[str, Iterable[AxisValue]] | Mapping[int, Iterable[AxisValue]] | None = None,
        filter: Callable[[dict[str, AxisValue]], object] | None = None,
        limit: int = 1024,
    ) -> None:
        of_defines, of_constants = _checked(defines or {}, "defines"), _checked(constants or {}, "constants")
        for axis in of_defines.keys() & of_constants.keys():
            raise OptionError(f"the axis '{axis}' cannot be both a define and a constant")
        self._axes = dict(sorted((of_defines | of_constants).items()))
        self._constants = frozenset(of_constants)
        total = math.prod(map(len, self._axes.values()))
        sizes = " x ".join(f"{len(values)} {axis}" for axis, values in self._axes.items())
        if total > max(limit, _MOST_TO_FILTER if filter else 0):
            raise OptionError(f"{sizes} make {total} variants, more than the limit of {limit}; {_REMEDY}")
        every = product(*([(axis, each) for each in values] for axis, values in self._axes.items()))
        kept = (Variant(values, self._constants) for values in every if not filter or filter(dict(values)))
        self._variants = tuple(islice(kept, limit + 1))
        if len(self._variants) > limit:
            raise OptionError(
                f"the filter leaves more than the limit of {limit} variants of {sizes}; {_REMEDY}"
            )
        if not self._variants:
            raise OptionError("the filter leaves no variant")

    def __len__(self) -> int:
        return len(self._variants)

    def __iter__(self) -> Iterator[dict[str, AxisValue]]:
        return (dict(each.values) for each in self._variants)

    def __repr__(self) -> str:
        """Describes the axes. It is also a build signature, so it covers what the filter chose."""
        axes = [
            f"{'constant ' * (axis in self._constants)}{axis}={list(values)}"
            for axis, values in self._axes.items()
        ]
        if len(self) < math.prod(map(len, self._axes.values())):
            axes.append(f"{len(self)} chosen, {zlib.crc32(repr(list(self)).encode()):08x}")
        return f"Variants({', '.join(axes)})"


_REMEDY = "drop an axis, give a filter, or raise `limit`"


def _checked(axes: object, option: str) -> dict[str, tuple[AxisValue, ...]]:
    if not isinstance(axes, Mapping):
        raise OptionError(f"Variants takes its {option} as a mapping of names to lists, not {axes!r}")
    checked = {}
    for axis, listed in axes.items():
        values = tuple(listed) if isinstance(listed, Iterable) and not isinstance(listed, str | Set) else ()
        if not values or not all(isinstance(each, AxisValue) for each in values):
            raise OptionError(
                f"the axis '{axis}' needs a list of numbers, booleans or strings, not {listed!r}"
            )
        for value in values:
            Target("spirv").with_options(**{option: {axis: value}})
        # Some file systems ignore case.
        if min(len({value_text(each).lower() for each in values}), len(set(values))) < len(values):
            raise OptionError(f"the axis '{axis}' has values that are the same, or differ only in case")
        checked[str(axis)] = values
    return checked


def variants_of(variants: Variants | None) -> tuple[Variant, ...]:
    return (Variant(),) if variants is None else variants._variants


def first_variant_of(variants: Variants) -> Variants:
    first = copy(variants)
    first._variants = variants._variants[:1]
    return first


def axes_of(variants: Variants | None) -> Mapping[str, tuple[AxisValue, ...]]:
    return {} if variants is None else variants._axes
