"""Makes seeded inputs for a shader, from the original's reflection."""

import math
from collections.abc import Collection, Sequence
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from shadercc.reflect.model import ImageInfo, Reflection, Resource, StageVariable
from shadercc.verify.failures import CannotRun
from shadercc.verify.formats import DEPTH, Format, named_format, widest_format
from shadercc.verify.members import Scalars, scalars, size_with
from shadercc.verify.scenario import (
    FIRST_VERTEX,
    HEIGHT,
    ONE_POINT,
    SAMPLES,
    UNSIZED_COUNT,
    VERTEX_COUNT,
    WIDTH,
    Array,
    Key,
    Sampler,
    Scenario,
    Texture,
    key_of,
    rows,
)

_LARGEST_BUFFER = 1 << 22
_MOST_DESCRIPTORS = 32
_LEVELS, _LAYERS = 3, 3
# Depth, height and width, all different so that swapped axes show.
_EXTENTS = {
    "1d": (1, 1, 8),
    "buffer": (1, 1, 16),
    "2d": (1, 4, 8),
    "3d": (5, 4, 8),
    "cube": (1, 8, 8),
    "subpass": (1, HEIGHT, WIDTH),
}
_PADDING = 0x4B  # as a float or an integer, far from any real input
_WRAPS = ("repeat", "mirror", "clamp")


class Inputs:
    """Generates a shader's inputs from a seed.

    Floats are eighths from -4 to 4, so that most arithmetic on them is exact. Integers are 1 to 3, since
    shaders use them as indices, counts and divisors; with `any_integers`, they take any value.
    """

    def __init__(self, seed: int, any_integers: bool, swizzles: bool = False) -> None:
        self.seed = seed
        self._random = np.random.default_rng(seed)
        self._any_integers = any_integers
        self._swizzles = map(_swizzle, count(seed)) if swizzles else repeat(0)

    def numbers(self, dtype: DTypeLike, shape: tuple[int, ...]) -> Array:
        type: np.dtype[Any] = np.dtype(dtype)
        if type.kind == "f":
            return np.asarray(self._random.integers(-32, 33, shape) / 8, type)
        low, high = (np.iinfo(type).min, np.iinfo(type).max) if self._any_integers else (1, 3)
        return np.asarray(self._random.integers(low, high, shape, type, endpoint=True))

    def varyings(self, dtype: DTypeLike, shape: tuple[int, ...]) -> Array:
        """Makes values to be interpolated.

        These floats are not eighths: interpolation is inexact, and would tip ties such as round(0.5) either
        way.
        """
        is_float = np.dtype(dtype).kind == "f"
        return self._random.uniform(-4, 4, shape).astype(dtype) if is_float else self.numbers(dtype, shape)

    def scenario(
        self, reflection: Reflection, compared: Collection[Key], is_sparse: bool, has_attributes: bool = False
    ) -> Scenario:
        """Makes all the inputs of one run. `compared` has the textures and samplers that compare depth."""
        scenario = Scenario(reflection.stage, is_sparse=is_sparse)
        if uses_point_coordinates(reflection.inputs):
            scenario.draw = ONE_POINT
        used = [each for each in reflection.resources if each.used]
        _check_aliases(used)
        # Integers cannot be filtered, and with a filter lavapipe's residency feedback is noise.
        can_filter = not is_sparse and all(
            each.image is None or each.image.scalar == "float32" for each in used
        )
        elements = max(16, math.prod(reflection.workgroup_size or ()))
        for resource in used:
            if resource.count > _MOST_DESCRIPTORS:
                raise CannotRun(f"arrays of more than {_MOST_DESCRIPTORS} descriptors are not made")
            compares = key_of(resource) in compared
            for element in range(resource.count or UNSIZED_COUNT):
                key = key_of(resource, element)
                if resource.block:
                    scenario.buffers[key] = self._buffer(resource, elements, scenario.buffers.get(key, b""))
                elif resource.image:
                    scenario.textures[key] = self._texture(resource, resource.image, compares)
                if resource.kind in ("sampler", "combined_texture"):
                    # Neighbouring samplers differ, so that a swap shows.
                    index = len(scenario.samplers) + int(self._random.integers(2)) * 3
                    scenario.samplers[key] = Sampler(
                        can_filter and index % 2 == 0, _WRAPS[index % 3], compares
                    )
        self._stage(reflection, scenario, has_attributes or reflection.stage == "vertex")
        return scenario

    def _stage(self, reflection: Reflection, scenario: Scenario, has_attributes: bool) -> None:
        for variable in (*reflection.inputs, *reflection.outputs):
            if variable.location is None:
                continue
            format = widest_format(variable.type.scalar)
            if variable.index:
                raise CannotRun("dual-source blending is not set up")
            for at, location in enumerate(int(row.where) for row in rows(variable)):
                if has_attributes and variable in reflection.inputs:
                    scenario.attributes[location] = self._attribute(variable, at)
                elif scenario.stage == "fragment" and variable in reflection.outputs:
                    scenario.colours[location] = format

    def _attribute(self, variable: StageVariable, row: int) -> Array:
        return self.numbers(variable.type.scalar, (FIRST_VERTEX + VERTEX_COUNT, 4))

    def _member(self, member: Scalars) -> Array:
        return self.numbers(member.dtype, member.offsets.shape)

    def _buffer(self, resource: Resource, elements: int, aliased: bytes) -> bytes:
        assert resource.block is not None
        size = max(size_with(resource.block, elements), len(aliased), 4)
        if size > _LARGEST_BUFFER:
            raise CannotRun(f"buffers of more than {_LARGEST_BUFFER} bytes are not made")
        size += -size % (4 if resource.kind == "storage_buffer" else 16)
        data = np.frombuffer(bytearray(aliased.ljust(size, bytes([_PADDING]))), np.uint8)
        for member in scalars(resource.block.members, size):
            member.write(data, self._member(member))
        return data.tobytes()

    def _texture(self, resource: Resource, info: ImageInfo, compares: bool) -> Texture:
        is_storage = resource.kind.startswith("storage")
        if info.multisampled and (is_storage or info.dimension == "subpass"):
            raise CannotRun("multisampled storage images and subpass inputs are not made")
        format = (
            DEPTH if compares else named_format(info.format) if info.format else widest_format(info.scalar)
        )
        layers = (_LAYERS if info.arrayed else 1) * (6 if info.dimension == "cube" else 1)
        has_levels = not (is_storage or info.multisampled or info.dimension in ("buffer", "subpass"))
        levels = []
        for level in range(_LEVELS if has_levels else 1):
            extent = tuple(max(1, each >> level) for each in _EXTENTS[info.dimension])
            extent = (SAMPLES, *extent[1:]) if info.multisampled else extent
            levels.append(self._texels(format, (layers, *extent, format.channels)))
        is_mapped = resource.kind in ("texture", "combined_texture")
        return Texture(info, format, levels, next(self._swizzles) if is_mapped else 0)

    def _texels(self, format: Format, shape: tuple[int, ...]) -> Array:
        if format is DEPTH:
            return np.asarray(self._random.integers(0, 257, shape) / 256, format.dtype)
        if format.numeric == "SFLOAT":
            return np.asarray(self._random.integers(-1024, 1025, shape) / 256, format.dtype)
        if format.numeric == "UFLOAT":  # the mask clears each top exponent bit, and so every NaN
            return np.asarray(self._random.integers(0, 1 << 32, shape) & 0x7FDFFBFF, format.dtype)
        most = min(
            np.iinfo(format.dtype).max, 1 << 15 if format.is_integer and format.channels > 1 else 1 << 32
        )
        return np.asarray(
            self._random.integers(-most if format.dtype[0] == "i" else 0, most, shape), format.dtype
        )


def _swizzle(index: int) -> int:
    """Makes a texture's component mapping. Any seven in a row give each channel each of the seven values."""
    return int.from_bytes(bytes((index + 2 * channel + 3) % 7 for channel in range(4)), "little")


def uses_point_coordinates(inputs: Sequence[StageVariable]) -> bool:
    return any(each.builtin == "PointCoord" for each in inputs)


def _check_aliases(resources: list[Resource]) -> None:
    seen: dict[object, Resource] = {}
    for resource in resources:
        first = seen.setdefault(key_of(resource), resource)
        if (first.kind, first.image, first.count) != (resource.kind, resource.image, resource.count):
            raise CannotRun(
                f"resources of different types share set {resource.set}, binding {resource.binding}"
            )
