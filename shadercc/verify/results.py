"""Turns what a runner saw into named arrays of values, and compares them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from shadercc.reflect.model import Reflection
from shadercc.verify.members import as_template, scalars
from shadercc.verify.scenario import (
    CLEAR_COLOUR,
    CLEAR_DEPTH,
    UNSIZED_COUNT,
    VERTEX_COUNT,
    Array,
    Key,
    Observed,
    Row,
    Scenario,
    key_of,
    rows,
)

# The values that have the same effect as leaving these outputs out.
_UNWRITTEN = {"ClipDistance": 0, "CullDistance": 0, "PointSize": 1}


class NamedValues(NamedTuple):
    """An array of results. `name` is a format string with a numbered `{}` for each axis."""

    name: str
    array: Array
    initial: Array | float | None = None  # the values before the run; None if all count as written
    is_picture: bool = False  # its last axes are y, x and channel
    is_assumed: bool = False  # stands in for an output that is left out


def interpret(
    reflection: Reflection, scenario: Scenario, observed: Observed, channels: Mapping[Key, int]
) -> dict[str, NamedValues]:
    """Names what a runner observed, using the original's reflection.

    A buffer or image that was not bound counts as unchanged. `channels` limits what is compared of an image.
    """
    sample = "" if scenario.only_sample is None else f", with only sample {scenario.only_sample} enabled"
    sample += ", in the second run" * scenario.is_second
    found = (*_resources(reflection, scenario, observed, channels), *_outputs(reflection, scenario, observed))
    return {each.name + sample: each._replace(name=each.name + sample) for each in found}


def _resources(
    reflection: Reflection, scenario: Scenario, observed: Observed, channels: Mapping[Key, int]
) -> Iterator[NamedValues]:
    for resource in reflection.resources:
        for element in (
            range(resource.count or UNSIZED_COUNT) if resource.used and resource.access != "read" else ()
        ):
            key = key_of(resource, element)
            name = resource.name or (resource.block.name if resource.block else "")
            name = as_template(name or f"set {key.set} binding {key.binding}") + f"[{element}]" * (
                resource.count != 1
            )
            if resource.block:
                before = scenario.buffers[key]
                for member in scalars(resource.block.members, len(before), name):
                    yield NamedValues(
                        member.name, member.read(observed.buffers.get(key, before)), member.read(before)
                    )
            else:
                texels = scenario.textures[key].levels[0]
                name += " at ({3}, {2}, {1}), layer {0}, channel {4}"
                after, count = observed.images.get(key, texels), channels.get(key_of(resource))
                yield NamedValues(name, after[..., :count], texels[..., :count], is_picture=True)


def _outputs(reflection: Reflection, scenario: Scenario, observed: Observed) -> Iterator[NamedValues]:
    builtins = {each.builtin for each in reflection.outputs}
    for variable in reflection.outputs:
        for row in rows(variable):
            name = as_template(variable.builtin or f"{variable.name} (location {row.where})".lstrip())
            if (bits := _recorded(observed, row)) is not None:
                yield NamedValues(name + " of vertex {0}, component {1}", bits.view(variable.type.scalar))
            elif row.where in _UNWRITTEN:
                yield NamedValues(
                    name + " of vertex {0}, component {1}",
                    np.full((VERTEX_COUNT, row.size), _UNWRITTEN[str(row.where)], "f4"),
                    is_assumed=True,
                )
            elif isinstance(row.where, int) and row.where in observed.colours:
                texels = observed.colours[row.where][..., row.component : row.component + row.size]
                yield NamedValues(
                    name + " at ({1}, {0}), component {2}", texels, CLEAR_COLOUR, is_picture=True
                )
    # Coverage alone is an observation only of a shader that sets it, or of a program, which has no count.
    if observed.depth is not None:
        depth, is_set = observed.depth[..., None], "FragDepth" in builtins or observed.samples_passed is None
        yield NamedValues("depth at ({1}, {0})", depth, CLEAR_DEPTH if is_set else depth, is_picture=True)
    if observed.samples_passed is not None:
        count = observed.samples_passed
        yield NamedValues("the number of samples drawn", count, None if "SampleMask" in builtins else count)


def _recorded(observed: Observed, row: Row) -> Array | None:
    """Finds the recorded bits of a vertex output. A target may have merged outputs that share a location."""
    for whole, bits in observed.vertices.items():
        first = row.component - whole.component
        if whole.where == row.where and 0 <= first <= whole.size - row.size:
            return bits[:, first : first + row.size]
    return None


def differs(expected: Array, actual: Array | float, tolerance: float) -> Array:
    """Returns a mask of the values that differ.

    With no tolerance, floats must have the same bits, except that any NaN equals any other.
    """
    actual = np.asarray(actual, expected.dtype)
    if expected.dtype.kind != "f":
        return np.asarray(expected != actual)
    with np.errstate(all="ignore"):
        same = (expected == actual) & (np.signbit(expected) == np.signbit(actual))
        if tolerance:
            wide = expected.astype(float)
            same |= np.isfinite(wide) & (np.abs(wide - actual) <= tolerance * np.maximum(1, np.abs(wide)))
        return np.asarray(~(same | (np.isnan(expected) & np.isnan(actual))))


def written(values: NamedValues) -> Array:
    return (
        np.ones(values.array.shape, bool)
        if values.initial is None
        else differs(values.array, values.initial, 0)
    )
