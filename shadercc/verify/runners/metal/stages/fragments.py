"""Runs a fragment function over the framebuffer, and collects what it draws."""

import numpy as np

from shadercc.verify.failures import Rejected
from shadercc.verify.runners.metal.binding import Bindings
from shadercc.verify.runners.metal.function import CompiledFunction
from shadercc.verify.runners.metal.stages.raster import PIXELS, Fragment, Primitive
from shadercc.verify.runners.metal.stages.vertices import scalar_kind
from shadercc.verify.scenario import (
    CLEAR_COLOUR,
    CLEAR_DEPTH,
    HEIGHT,
    SAMPLES,
    WIDTH,
    Array,
    Observed,
    Scenario,
)


def draw(
    function: CompiledFunction, bindings: Bindings, primitive: Primitive, scenario: Scenario
) -> Observed:
    sample, inputs = scenario.only_sample, function.harness.inputs
    fragments = [Fragment(primitive, lane, sample, inputs, bindings) for lane in range(len(PIXELS))]
    lanes = function.run(bindings, [each.supply for each in fragments], fragments)
    tables = _as_picture(np.array([each.fiber.words for each in lanes]))
    drawn = _as_picture(np.array([not each.is_helper for each in lanes]))
    depth = _as_picture(np.array([each.depth() for each in fragments], "f4"))
    colours = {}
    for port in function.harness.outputs:
        words = tables[:, :, port.rows.start]
        if port.attribute == "sample_mask":
            drawn &= words[..., 0] >> (sample or 0) & 1 == 1
        elif port.attribute == "depth":
            depth = np.clip(words[..., 0].view("f4"), 0, 1)
        elif port.attribute == "color" and (format := scenario.colours.get(port.number)):
            if scalar_kind(port) != format.dtype[0]:
                raise Rejected(
                    f"colour attachment {port.number} cannot take the type {port.declaration.type}"
                )
            colours[port.number] = words.view(format.dtype)
    # Early tests have counted a fragment, and written its depth, before it can be discarded.
    tested = np.ones_like(drawn) if "early_fragment_tests" in function.attributes else drawn
    observed = bindings.observed()
    observed.colours = {location: _resolved(each, drawn, sample) for location, each in colours.items()}
    observed.depth = np.where(tested, depth, np.float32(CLEAR_DEPTH)) if sample is None else None
    observed.samples_passed = np.array([tested.sum()], "u4")
    return observed


def _as_picture(by_lane: Array) -> Array:
    picture = np.zeros((HEIGHT, WIDTH, *by_lane.shape[1:]), by_lane.dtype)
    x, y = np.array(PIXELS).T
    picture[y, x] = by_lane
    return picture


def _resolved(colour: Array, drawn: Array, sample: int | None) -> Array:
    """Resolves a multisampled colour: floats are averaged, and integers come from the first sample."""
    clear = np.full_like(colour, CLEAR_COLOUR)
    written = np.where(drawn[..., None], colour, clear)
    if sample is not None and colour.dtype.kind == "f":
        return np.asarray((written + clear * (SAMPLES - 1)) / SAMPLES)
    return clear if sample else written
