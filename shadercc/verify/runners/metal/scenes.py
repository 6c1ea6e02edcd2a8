"""Acceleration structures as the stand-in's <metal_raytracing> reads them: a list of all primitives."""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from shadercc.verify.scenario import Array


class Geometry(NamedTuple):
    corners: Array  # for each primitive: a triangle's three corners, or a box's minimum and maximum
    is_opaque: bool


class Instance(NamedTuple):
    geometries: Sequence[Geometry]
    transform: Array  # from object space to world space, as three rows
    mask: int
    user_id: int


def scene(instances: Sequence[Instance]) -> bytes:
    records = [each for number, instance in enumerate(instances) for each in _records(number, instance)]
    return struct.pack("<I", len(records)) + b"".join(records)


def _records(number: int, instance: Instance) -> Iterator[bytes]:
    to_world = np.vstack([instance.transform, (0, 0, 0, 1)])
    transforms = np.array([to_world[:3].T, np.linalg.inv(to_world)[:3].T], "f4").tobytes()
    for at, geometry in enumerate(instance.geometries):
        for primitive, corners in enumerate(geometry.corners):
            kind = (len(corners) == 2, geometry.is_opaque, instance.mask)
            head = struct.pack("<7I", *kind, number, instance.user_id, at, primitive)
            yield head + transforms + corners.astype("f4").tobytes().ljust(36, b"\0")
