"""Runs one threadgroup of an object or a mesh function, and reads what it exports."""

from typing import NamedTuple

import numpy as np

from shadercc.verify.runners.metal.binding import Bindings
from shadercc.verify.runners.metal.function import CompiledFunction
from shadercc.verify.runners.metal.stages import compute
from shadercc.verify.runners.metal.stages.vertices import Outputs, components, link_name
from shadercc.verify.scenario import Array

_UNWRITTEN = 0xCDCDCDCD


class Mesh(NamedTuple):
    outputs: Outputs  # for as many vertices or primitives as it may have
    indices: Array
    primitive_count: int


def run_object(
    function: CompiledFunction, bindings: Bindings, size: tuple[int, ...], payload: Array
) -> list[int]:
    """Runs an object function, and returns the size of the mesh grid that it sets."""
    (grid,) = _exported(function, bindings, size, payload)["grid"]
    return [0 if each == _UNWRITTEN else int(each) for each in grid]


def run_mesh(function: CompiledFunction, bindings: Bindings, size: tuple[int, ...], payload: Array) -> Mesh:
    outputs = _exported(function, bindings, size, payload)
    indices, count = outputs.pop("indices").ravel(), int(outputs.pop("count")[0, 0])
    return Mesh(outputs, indices, 0 if count == _UNWRITTEN else count)


def _exported(
    function: CompiledFunction, bindings: Bindings, size: tuple[int, ...], payload: Array
) -> Outputs:
    words = np.array(compute.dispatch(function, bindings, size, payload)[0].fiber.words)
    return {
        link_name(port): words[port.rows, : components(port)].reshape(
            -1, port.declaration.elements * components(port)
        )
        for port in function.harness.outputs
    }
