"""The inputs and results of a runner, in a form that is the same for all targets."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from shadercc.api import Result
from shadercc.reflect.model import Binding, HostValue, ImageInfo, Reflection, Resource, Slot, StageVariable
from shadercc.targets.options import GlslOptions, Options, TextOptions
from shadercc.targets.target import Target
from shadercc.verify.formats import Format

Array = NDArray[Any]

WIDTH, HEIGHT = 8, 8  # of the framebuffer
FIRST_VERTEX, VERTEX_COUNT, FIRST_INSTANCE = 2, 6, 3  # the points that are drawn to run a vertex shader
SAMPLES = 4  # in every multisampled image
UNSIZED_COUNT = 4  # descriptors in an array of run-time length
CLEAR_COLOUR, CLEAR_DEPTH = 77, 0.875


class Key(NamedTuple):
    """Identifies one descriptor by its set and binding in the source."""

    set: int | None
    binding: int | None
    element: int = 0
    register: str | None = None  # the register class, if the source is HLSL


def key_of(resource: Resource | Binding, element: int = 0) -> Key:
    return Key(resource.set, resource.binding, element, resource.register)


PUSH_CONSTANTS = Key(None, None)


class Texture(NamedTuple):
    info: ImageInfo
    format: Format
    levels: list[Array]  # each indexed by layer, z, y, x and channel; faces count as layers, samples as z
    swizzle: int = 0  # a VkComponentSwizzle in each byte, red lowest

    @property
    def samples(self) -> int:
        return SAMPLES if self.info.multisampled else 1


class Sampler(NamedTuple):
    linear: bool
    wrap: str  # "repeat", "mirror" or "clamp"
    comparison: bool  # less or equal


class Draw(NamedTuple):
    """The draw call that runs a fragment shader. By default it is the feeder's triangle."""

    topology: str = "triangles"  # as a geometry shader names its input, or "patches"
    first_vertex: int = 0
    vertices: int = 3
    first_instance: int = 0
    instances: int = 1
    patch_size: int = 0
    indices: tuple[int, ...] = ()  # one for each vertex, to which `first_vertex` is added; for patches only


ONE_POINT = Draw("points", vertices=1)  # the feeder's, which covers the framebuffer


@dataclass
class Scenario:
    """All the inputs of one run."""

    stage: str
    buffers: dict[Key, bytes] = field(default_factory=dict)
    textures: dict[Key, Texture] = field(default_factory=dict)
    samplers: dict[Key, Sampler] = field(default_factory=dict)
    attributes: dict[int, Array] = field(default_factory=dict)  # by location; four components per vertex
    instanced: frozenset[int] = frozenset()  # the locations of attributes that advance by instance
    colours: dict[int, Format] = field(default_factory=dict)  # by location
    draw: Draw = field(default_factory=Draw)
    size: int = WIDTH  # of the framebuffer, which is square
    shift: tuple[float, float] = (0, 0)  # of the viewport, in pixels; only for an original
    swaps_front_face: bool = False  # from Vulkan's default, counter-clockwise with y down
    flips_viewport: bool = False  # on Vulkan, as SDL3 does
    loose_uniforms: Key | None = None  # the buffer that holds those of an OpenGL source
    keeps_initial_values: bool = False  # loose uniforms that have one are not set
    is_second: bool = False  # of an original's two runs
    is_sparse: bool = False  # images must give residency feedback; all of their texels are resident
    only_sample: int | None = None  # draws with four samples, of which only this one is enabled

    @property
    def draws_point(self) -> bool:
        return self.draw.topology == "points"


class Program(NamedTuple):
    """A shader to run. A fragment shader comes with a vertex shader for the same target."""

    target: Target
    shader: Result
    feeder: Result | None = None  # the verifier's vertex shader, or a program's own
    between: Sequence[Result] = ()  # a program's other stages
    links_by_name: bool = False  # it is translated from an OpenGL source
    is_from_direct3d: bool = False  # its source is HLSL, and may rely on what only Direct3D defines
    is_source: bool = False  # its code is an OpenGL source, which the reflection only names the values for

    @staticmethod
    def of(target: Target, stages: Sequence[Result]) -> "Program":
        return Program(target, stages[-1], stages[0] if stages[1:] else None, stages[1:-1])

    @property
    def stages(self) -> list[Result]:
        return [each for each in (self.feeder, *self.between, self.shader) if each]


class Row(NamedTuple):
    """One location of a stage input or output, or a whole built-in."""

    where: int | str
    component: int
    size: int


POSITION = Row("Position", 0, 4)
_CAPTURED_BUILTINS = ("Position", "PointSize", "ClipDistance", "CullDistance")


@dataclass
class Observed:
    """All the outputs of one run."""

    buffers: dict[Key, bytes] = field(default_factory=dict)
    images: dict[Key, Array] = field(default_factory=dict)  # the first level
    vertices: dict[Row, Array] = field(default_factory=dict)  # bits, by vertex and component
    colours: dict[int, Array] = field(default_factory=dict)  # by y, x and channel; samples are averaged
    depth: Array | None = None
    samples_passed: Array | None = None


class Runner(Protocol):
    """Runs one language. It lives in a child process, and binds only by the program's reflection."""

    def run(self, program: Program, scenario: Scenario) -> Observed: ...


_RESOURCE_QUERIES: dict[str, Callable[[Scenario, Key], int]] = {
    "buffer_size": lambda scenario, key: len(scenario.buffers[key]),
    "texel_count": lambda scenario, key: scenario.textures[key].levels[0].shape[3],
    "texture_levels": lambda scenario, key: len(scenario.textures[key].levels),
    "texture_samples": lambda scenario, key: scenario.textures[key].samples,
    "texture_swizzle": lambda scenario, key: scenario.textures[key].swizzle,
}


def rows(variable: StageVariable) -> list[Row]:
    type = variable.type
    count = int(np.prod(type.array, dtype=int)) * type.columns
    if variable.location is None:
        return [Row(variable.builtin or "", 0, count * type.components)]
    return [Row(variable.location + at, variable.component, type.components) for at in range(count)]


def captured(reflection: Reflection) -> list[StageVariable]:
    """The outputs of a vertex shader that runners record."""
    outputs = reflection.outputs if reflection.stage == "vertex" else ()
    return [each for each in outputs if each.location is not None or each.builtin in _CAPTURED_BUILTINS]


def record_size(outputs: Sequence[StageVariable]) -> int:
    """The number of words that are recorded for each vertex."""
    return sum(row.size for each in outputs for row in rows(each))


def split_record(words: Array, outputs: Sequence[StageVariable], options: Options) -> dict[Row, Array]:
    """Splits recorded vertex outputs, stored vertex by vertex, into rows. Undoes the clip-space options."""
    all_rows = [row for each in outputs for row in rows(each)]
    ends = np.cumsum([0, *(row.size for row in all_rows)])
    record = words[: VERTEX_COUNT * ends[-1]].reshape(VERTEX_COUNT, ends[-1])
    found = {row: record[:, end - row.size : end].copy() for row, end in zip(all_rows, ends[1:], strict=True)}
    if isinstance(options, TextOptions) and POSITION in found:
        _, y, z, w = found[POSITION].view("f4").T
        y *= -1 if options.flip_y else 1
        z[:] = (z + w) / 2 if isinstance(options, GlslOptions) and options.remap_depth else z
    return found


def restore_integers(observed: Observed, original: Reflection, translated: Reflection) -> None:
    """Converts the recorded integer outputs of a vertex shader, which the old GLSL versions make floats."""
    if translated.target not in ("essl100", "glsl120"):
        return
    floats = {
        row.where for each in captured(translated) if each.type.scalar == "float32" for row in rows(each)
    }
    for output in (each for each in captured(original) if each.type.scalar in ("int32", "uint32")):
        locations = floats.intersection(row.where for row in rows(output))
        for row in (each for each in observed.vertices if each.where in locations):
            if row.component == output.component:
                with np.errstate(invalid="ignore"):
                    observed.vertices[row] = observed.vertices[row].view("f4").astype("i8").astype("u4")


def host_value(value: HostValue, scenario: Scenario) -> Array:
    """Returns the value that a host would supply, indexed by element and component."""
    type = value.type
    shape = (*(count or UNSIZED_COUNT for count in type.array), *[type.components] * (type.components > 1))
    if value.resource and value.supplies == "texture_size":
        textures = (scenario.textures[key_of(value.resource, at)] for at in range(math.prod(type.array)))
        extents = (each.levels[0].shape for each in textures)
        sizes = [
            (width, height, layers * depth)[: type.components] for layers, depth, height, width, _ in extents
        ]
        return np.array(sizes, type.scalar).reshape(shape)
    if value.resource:
        keys = (key_of(value.resource, at) for at in range(math.prod(shape)))
        return np.array(
            [_RESOURCE_QUERIES[value.supplies](scenario, key) for key in keys], type.scalar
        ).reshape(shape)
    is_recorded = scenario.stage == "vertex"
    numbers = {
        "base_vertex": FIRST_VERTEX if is_recorded else scenario.draw.first_vertex,
        "base_instance": FIRST_INSTANCE if is_recorded else scenario.draw.first_instance,
        "framebuffer_height": scenario.size,
        "workgroup_count": 1,
    }
    return np.full(shape, numbers.get(value.supplies, 0), type.scalar)


def host_buffer(reflection: Reflection, scenario: Scenario) -> bytes:
    """The content of the buffer that host values share."""
    data = b""
    for value in reflection.host_values:
        if value.offset is not None:
            rows = host_value(value, scenario).reshape(-1, value.type.components)
            data = data.ljust(value.offset, b"\0")
            data += b"".join(row.tobytes().ljust(value.array_stride or 16, b"\0") for row in rows)
    return data


def descriptors(resource: Resource, slot: Slot) -> Iterator[tuple[Key, Key]]:
    """Yields, for each element of a slot, the keys of its content and of its sampler."""
    count, own_count = slot.count or UNSIZED_COUNT, resource.count or UNSIZED_COUNT
    samplers = max(1, count // own_count)
    for element in range(count):
        key = key_of(resource, (slot.element or 0) + element // samplers)
        sampler: Binding | None = slot.sampler
        yield key, key_of(sampler, element % samplers) if sampler else key
