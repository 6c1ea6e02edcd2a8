"""A texture's memory: reading, writing and measuring it, without a sampler."""

import numpy as np

from shadercc.reflect.model import ImageInfo
from shadercc.verify.failures import CannotRun
from shadercc.verify.formats import Format
from shadercc.verify.runners.metal.requests import TextureRequest
from shadercc.verify.scenario import Array, Texture

_AXES = {"buffer": 1, "1d": 1, "3d": 3}
_PACKED_WIDTHS = np.array([10, 10, 10, 2])
_PACKED_SHIFTS = np.array([0, 10, 20, 30])


class Texels:
    """The texels of one bound texture. `info` is the translation's declaration; the original's may differ."""

    def __init__(self, texture: Texture, info: ImageInfo) -> None:
        self.info = info
        self.levels = [each.copy() for each in texture.levels]
        self.axes = _AXES.get(info.dimension, 2)
        self.is_cube = info.dimension == "cube"
        self.layers = len(self.levels[0]) // (6 if self.is_cube else 1)
        self._format = texture.format
        self._samples = texture.samples
        self.dtype = {"UINT": "u4", "SINT": "i4"}.get(texture.format.numeric, "f4")

    def size(self, level: int) -> tuple[int, ...]:
        """The size of a level, width first."""
        return tuple(self.levels[level].shape[3 : 3 - self.axes : -1])

    def at(self, level: int, layer: int, position: list[int]) -> Array:
        x, y, z = (*position, 0, 0)[:3]
        return _decoded(self._format, self.levels[level][layer, z, y, x]).astype(self.dtype)

    def read(self, request: TextureRequest) -> Array:
        if not (found := self._locate(request)):
            raise CannotRun("a read outside a texture has no defined result")
        return self.at(*found)

    def write(self, request: TextureRequest) -> None:
        if found := self._locate(request):
            level, layer, (x, y, z) = found
            texel = np.frombuffer(request.texel, self.dtype)
            self.levels[level][layer, z, y, x] = _encoded(self._format, texel)

    def extent(self, level: int) -> Array:
        """Answers a size query with the width, height, depth or layers, and levels or samples."""
        if level >= len(self.levels):
            raise CannotRun("a level that a texture lacks has no defined size")
        _, depth, height, width, _ = self.levels[level].shape
        last = self._samples if self.info.multisampled else len(self.levels)
        return np.array([width, height, depth if self.axes == 3 else self.layers, last], "u4")

    def _locate(self, request: TextureRequest) -> tuple[int, int, list[int]] | None:
        (x, y, z, _), level, (first, second) = request.position, request.index, request.slice
        if self.info.multisampled:
            level, z = 0, level
        if level >= len(self.levels) or (self.is_cube and first >= 6):
            return None
        layer = first + 6 * second
        is_inside = all(at < end for at, end in zip((layer, z, y, x), self.levels[level].shape, strict=False))
        return (level, layer, [x, y, z]) if is_inside else None


def _highest(format: Format) -> Array:
    if format.numeric == "UFLOAT":
        raise CannotRun(f"texels of the format {format.name} are not converted")
    return (1 << _PACKED_WIDTHS) - 1 if _is_packed(format) else np.array(np.iinfo(format.dtype).max)


def _is_packed(format: Format) -> bool:
    return format.name.startswith("Rgb10")


def _decoded(format: Format, stored: Array) -> Array:
    values = stored >> _PACKED_SHIFTS & _highest(format) if _is_packed(format) else stored
    if not format.is_integer and format.numeric != "SFLOAT":
        values = np.maximum(values / _highest(format), -1)
    return np.append(values, np.array([0, 0, 0, 1], values.dtype)[len(values) :])


def _encoded(format: Format, texel: Array) -> Array:
    values = texel if _is_packed(format) else texel[: format.channels]
    if format.is_integer:
        values = np.clip(values.astype("i8"), np.iinfo(format.dtype).min, _highest(format))
    elif format.numeric != "SFLOAT":
        lowest = -1 if format.numeric == "SNORM" else 0
        values = np.rint(np.clip(np.nan_to_num(values), lowest, 1) * _highest(format)).astype("i8")
    return np.asarray((values << _PACKED_SHIFTS).sum() if _is_packed(format) else values, format.dtype)
