"""Filters, gathers and compares texels. Where Metal lets a GPU choose, this chooses as lavapipe does."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from shadercc.verify.failures import CannotRun
from shadercc.verify.runners.metal.requests import LodSource, TextureRequest
from shadercc.verify.runners.metal.textures import cubes
from shadercc.verify.runners.metal.textures.texels import Texels
from shadercc.verify.scenario import Array, Sampler

_GATHERED = ((0, 1), (1, 1), (1, 0), (0, 0))

Gradients = tuple[Array, Array]


class TextureLookup:
    """One use of a sampler on a texture."""

    def __init__(self, texels: Texels, sampler: Sampler, request: TextureRequest) -> None:
        if request.compares and not sampler.comparison:
            raise CannotRun("comparing through a sampler that has no comparison is undefined")
        self._texels, self._sampler, self._request = texels, sampler, request
        self.coordinates = self._floats(request.position)
        self._face, self._uvw = cubes.project(self.coordinates) if texels.is_cube else (0, self.coordinates)
        if not np.isfinite(self._uvw).all():
            raise CannotRun("sampling at no finite place is undefined")
        self._offset = np.frombuffer(request.offset, "i4")[: texels.axes].tolist()
        self._layer = min(request.slice[0], texels.layers - 1) * (6 if texels.is_cube else 1)

    def sample(self, implicit: Gradients | None) -> Array:
        """Returns the filtered texel. `implicit` has the gradients across a fragment's quad."""
        lod = self._clamped(self._lod(implicit, _rough_log2))
        if not self._sampler.linear:
            return self._in_level(round(lod))
        level = math.floor(lod)
        finer = self._in_level(level)
        return (
            finer if lod == level else finer + np.float32(lod - level) * (self._in_level(level + 1) - finer)
        )

    def gather(self) -> Array:
        corner = np.floor(self._scaled(0) - np.float32(0.5))
        return np.array([self._texel(0, corner + step)[self._request.index] for step in _GATHERED])

    def level_of_detail(self, implicit: Gradients | None, is_clamped: bool) -> Array:
        if is_clamped and not self._sampler.linear:
            raise CannotRun(
                "with a nearest filter Vulkan rounds a clamped level of detail, and Metal does not"
            )
        lod = self._lod(implicit, math.log2)
        return np.full(4, self._clamped(lod) if is_clamped else lod, "f4")

    def _floats(self, words: bytes) -> Array:
        return np.frombuffer(words, "f4")[: 3 if self._texels.is_cube else self._texels.axes].copy()

    def _clamped(self, lod: float) -> float:
        if math.isnan(lod):
            raise CannotRun("a level of detail that is no number is undefined")
        return min(max(lod, float(self._request.least_lod), 0), len(self._texels.levels) - 1)

    def _lod(self, gradients: Gradients | None, log2: Callable[[float], float]) -> float:
        request = self._request
        if request.lod_from == LodSource.GRADIENT:
            gradients = self._floats(request.across), self._floats(request.down)
        elif request.lod_from == LodSource.LEVEL or gradients is None:
            return float(request.lod)
        if self._texels.is_cube:
            across, down = (cubes.project_gradient(self.coordinates, each) for each in gradients)
            gradients = across, down
        squared = float(np.max(((np.array(gradients) * self._texels.size(0)) ** 2).sum(axis=1)))
        return float(request.lod) + (log2(squared) / 2 if squared else -math.inf)

    def _scaled(self, level: int) -> Array:
        return np.asarray(self._uvw * np.array(self._texels.size(level), "f4"))

    def _in_level(self, level: int) -> Array:
        point = self._scaled(level)
        if not self._sampler.linear:
            inside = np.clip(point, 0, self._texels.size(level)[0] - 1) if self._texels.is_cube else point
            return self._texel(level, np.floor(inside))
        corner = np.floor(point - np.float32(0.5))
        fraction = point - np.float32(0.5) - corner
        weighted = (
            np.prod(np.where(step, fraction, 1 - fraction)) * self._texel(level, corner + step)
            for step in product((0, 1), repeat=self._texels.axes)
        )
        return np.asarray(sum(weighted), "f4")

    def _texel(self, level: int, point: Array) -> Array:
        size = self._texels.size(level)
        position = [int(at) + offset for at, offset in zip(point, self._offset, strict=True)]
        if self._texels.is_cube:
            return self._on_cube(level, position, size[0])
        wrapped = [_wrapped(at, end, self._sampler.wrap) for at, end in zip(position, size, strict=True)]
        return self._compared(level, 0, wrapped)

    def _on_cube(self, level: int, position: list[int], size: int) -> Array:
        (x, y), (near_x, near_y) = position, (_wrapped(each, size, "clamp") for each in position)
        if x != near_x and y != near_y:  # past a corner, where three faces meet
            if self._texels.dtype != "f4":
                raise CannotRun("no integer texel is defined past a cube's corner")
            around = ([near_x, near_y], [x, near_y], [near_x, y])
            return np.asarray(sum(self._on_cube(level, each, size) for each in around) / 3, "f4")
        if (x, y) != (near_x, near_y):
            return self._compared(level, *cubes.across_edge(self._face, position, size))
        return self._compared(level, self._face, position)

    def _compared(self, level: int, face: int, position: list[int]) -> Array:
        texel = self._texels.at(level, self._layer + face, position)
        return np.asarray(self._request.reference <= texel, "f4") if self._request.compares else texel


def _rough_log2(number: float) -> float:
    """Approximates log2 by interpolating linearly between powers of two."""
    mantissa, exponent = math.frexp(number)
    return exponent + 2 * mantissa - 2


def _wrapped(at: int, size: int, wrap: str) -> int:
    if wrap == "mirror":
        return min(at % (2 * size), (-1 - at) % (2 * size))
    return at % size if wrap == "repeat" else min(max(at, 0), size - 1)
