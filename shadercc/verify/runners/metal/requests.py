"""The requests that a running shader makes of the runner. Mirrors stand_in/host.h and texture_methods.h."""

from ctypes import Structure, c_float, c_uint32
from enum import IntEnum

SIMD_WIDTH = 8  # as on lavapipe

Words = c_uint32 * 4


class RequestKind(IntEnum):
    FINISHED = 0
    CONVERGE = 1
    BARRIER = 2
    EXCHANGE = 3
    DISCARD = 4
    IS_HELPER = 5
    THREADGROUP_MEMORY = 6
    INTERPOLATE = 7
    SAMPLE_POSITION = 8
    SAMPLE = 9
    GATHER = 10
    READ = 11
    WRITE = 12
    EXTENT = 13
    CLAMPED_LOD = 14
    UNCLAMPED_LOD = 15


class LodSource(IntEnum):
    IMPLICIT = 0
    LEVEL = 1
    GRADIENT = 2


class Interpolation(IntEnum):
    CENTER = 0
    CENTROID = 1
    SAMPLE = 2
    OFFSET = 3


class Exchange(Structure):
    _fields_ = (
        ("own", Words),
        ("needs_quad", c_uint32),
        ("lane", c_uint32),
        ("active", c_uint32),
        ("of_lane", Words * SIMD_WIDTH),
    )


class TextureRequest(Structure):
    _fields_ = (
        ("texture", c_uint32),
        ("sampler", c_uint32),
        ("position", Words),
        ("slice", c_uint32 * 2),
        ("slices", c_uint32),
        ("lod_from", c_uint32),
        ("lod", c_float),
        ("least_lod", c_float),
        ("across", Words),
        ("down", Words),
        ("offset", Words),
        ("index", c_uint32),
        ("compares", c_uint32),
        ("reference", c_float),
        ("texel", Words),
    )
