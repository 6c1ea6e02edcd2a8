"""Chooses the inputs with which a whole program draws a picture that is worth comparing."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from shadercc.reflect.model import Reflection, StageVariable
from shadercc.verify.failures import CannotRun
from shadercc.verify.inputs import Inputs, uses_point_coordinates
from shadercc.verify.members import Scalars, scalars
from shadercc.verify.scenario import CLEAR_COLOUR, CLEAR_DEPTH, Array, Draw, Key, Observed, Scenario, key_of

SIZE = 32  # of the framebuffer
_FIRST_VERTEX, _VERTEX_COUNT = 2, 24  # which makes whole primitives of every kind
_FIRST_INSTANCE, _INSTANCES = 1, 2
# A float in a buffer may be a colour, an offset or a size in pixels, so each attempt has another range.
_RANGES = ((0.25, 2), (-2, 2), (1, SIZE), (0, 1), (-0.5, 0.5), (1, 8), (-SIZE, SIZE), (0, 0.25))
_ROUNDING = 2**-21  # a few units in the last place
_ENOUGH_COLOURS = SIZE * SIZE // 4


class SceneInputs(Inputs):
    """Inputs that keep positions near the screen: matrices near the identity, and attributes near 0 to 1."""

    float_range: tuple[float, float] = _RANGES[0]

    def _member(self, member: Scalars) -> Array:
        shape = member.offsets.shape
        if member.dtype.kind != "f":
            return super()._member(member)
        return self._matrices(shape) if member.is_matrix else self._random.uniform(*self.float_range, shape)

    def _attribute(self, variable: StageVariable, row: int) -> Array:
        type, count = variable.type, _FIRST_VERTEX + _VERTEX_COUNT
        if type.scalar != "float32":
            return self.numbers(type.scalar, (count, 4))
        if type.columns > 1:
            return self._matrices((count, 4, 4))[:, row % type.columns].astype("f4")
        # Some of it is clipped, on every side.
        return self._random.uniform((-1.4, -1.4, -1.1, 0.75), (1.4, 1.4, 1.1, 1.25), (count, 4)).astype("f4")

    def _matrices(self, shape: tuple[int, ...]) -> Array:
        return np.eye(shape[-2], shape[-1]) + self._random.uniform(-0.2, 0.2, shape)


def merged(stages: Sequence[Reflection]) -> Reflection:
    """Describes a program as one shader, which takes the attributes and writes the colours."""
    resources = tuple(each for stage in stages for each in stage.resources)
    return replace(stages[-1], inputs=stages[0].inputs, resources=resources)


def attempts(
    inputs: SceneInputs, stages: Sequence[Reflection], compared: Collection[Key], is_sparse: bool, run: int
) -> Iterator[Scenario]:
    """Yields scenarios for a program. Each run starts with another range of floats."""
    for at in range(len(_RANGES)):
        inputs.float_range = _RANGES[(at + run) % len(_RANGES)]
        scenario = inputs.scenario(merged(stages), compared, is_sparse, has_attributes=True)
        yield replace(scenario, size=SIZE, draw=_draw(stages, bool(scenario.attributes)))


def most_varied(
    scenarios: Iterator[Scenario], observe: Callable[[Scenario], Observed]
) -> tuple[Scenario, Observed]:
    """Returns the first scenario that draws many different pixels, or else the one that draws the most."""
    tried = []
    for scenario in scenarios:
        observed = observe(scenario)
        tried.append((_variety(observed), scenario, observed))
        if tried[-1][0][0] >= _ENOUGH_COLOURS:
            break
    return max(tried, key=lambda each: each[0])[1:]


def with_other_last_bits(buffers: dict[Key, bytes], reflection: Reflection, seed: int) -> dict[Key, bytes]:
    """Changes the floats of uniforms as rounding might, to show how much a shader magnifies that."""
    random, changed = np.random.default_rng(seed), dict(buffers)
    for resource in reflection.resources:
        key = key_of(resource)
        if resource.used and resource.block and resource.kind != "storage_buffer":
            data = np.frombuffer(bytearray(buffers[key]), np.uint8)
            for member in (e for e in scalars(resource.block.members, len(data)) if e.dtype.kind == "f"):
                factors = 1 + random.uniform(-_ROUNDING, _ROUNDING, member.offsets.shape)
                member.write(data, np.asarray(member.read(buffers[key]) * factors))
            changed[key] = data.tobytes()
    return changed


def _drawn_pixels(observed: Observed) -> Array:
    marks = [(each != CLEAR_COLOUR).any(axis=-1) for each in observed.colours.values()]
    marks += [] if observed.depth is None else [observed.depth != CLEAR_DEPTH]
    return np.asarray(np.logical_or.reduce(marks or [np.zeros((SIZE, SIZE), bool)]))


def _variety(observed: Observed) -> tuple[int, int]:
    """Counts the different finite colours, and then the pixels that are drawn."""
    drawn = _drawn_pixels(observed)
    pixels = np.hstack([np.zeros((drawn.sum(), 1)), *(each[drawn] for each in observed.colours.values())])
    return len(np.unique(pixels[np.isfinite(pixels).all(axis=1)].round(3), axis=0)), int(drawn.sum())


def _draw(stages: Sequence[Reflection], has_attributes: bool) -> Draw:
    names = [each.stage for each in stages]
    if names[0] != "vertex" or names[-1] != "fragment":
        raise CannotRun("only a program with a vertex and a fragment shader is drawn")
    second, patch_size = stages[1].primitives, 0
    if names[1] == "tessellation_evaluation":
        raise CannotRun("Vulkan does not tessellate without a control shader")
    if names[1] == "tessellation_control":
        topology, patch_size = "patches", (second and second.vertices) or 3
    elif second and second.input:
        topology = second.input
    else:
        topology = "points" if uses_point_coordinates(stages[-1].inputs) else "triangles"
    if has_attributes:
        return Draw(topology, _FIRST_VERTEX, _VERTEX_COUNT, _FIRST_INSTANCE, _INSTANCES, patch_size)
    # Such a shader computes its corners from the vertex index, often through a table that ends there.
    count = patch_size or {"lines_adjacency": 4, "triangles_adjacency": 6}.get(topology, 3)
    return Draw(topology, 0, count, _FIRST_INSTANCE, _INSTANCES, patch_size)
