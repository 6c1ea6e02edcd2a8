"""The ways in which output may differ from the source's meaning, if the option `allow` names them."""

from enum import StrEnum


class Departure(StrEnum):
    POINT_SIZE = "point_size"  # points are one pixel wide
    WORKGROUP_FENCE = "workgroup_fence"  # a memory barrier orders writes for its own workgroup only
    PIXEL_CENTER = "pixel_center"  # a sample's position is its pixel's centre
    PAYLOAD_SIZE = "payload_size"  # a ray stage that declares no payload takes one word
    WAVE_SIZE = "wave_size"  # subgroups have the size that the host or the driver picks
    UNCHECKED_ARITHMETIC = "unchecked_arithmetic"  # the driver decides what only Direct3D defines
    FUSED_ARITHMETIC = "fused_arithmetic"  # `precise` arithmetic may be fused or reordered
    WIDE_INTEGERS = "wide_integers"  # the device has 32-bit integers that wrap, though its language need not
    FLAT_VARYINGS = "flat_varyings"  # flat varyings are interpolated
    TEXEL_OFFSETS = "texel_offsets"  # an offset counts texels of the first level, whichever is sampled
    MEDIUM_PRECISION = "medium_precision"  # a device with no `highp` in fragment shaders uses `mediump`
