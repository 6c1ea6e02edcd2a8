"""Texel formats, by SPIR-V's names for them."""

import re
from typing import NamedTuple

from shadercc.verify.failures import CannotRun


class Format(NamedTuple):
    name: str
    channels: int  # the number of stored values per texel; a packed format has one
    dtype: str
    numeric: str  # Vulkan's numeric format: SFLOAT, UFLOAT, UNORM, SNORM, UINT or SINT

    @property
    def is_integer(self) -> bool:
        return self.numeric in ("UINT", "SINT")


DEPTH = Format("Depth", 1, "f4", "SFLOAT")
_PACKED = {"R11fG11fB10f": "UFLOAT", "Rgb10A2": "UNORM", "Rgb10a2ui": "UINT"}
_NUMERIC = {
    "f": ("f", "SFLOAT"),
    "": ("u", "UNORM"),
    "Snorm": ("i", "SNORM"),
    "ui": ("u", "UINT"),
    "i": ("i", "SINT"),
}
_BY_SCALAR = {"float32": "Rgba32f", "int32": "Rgba32i", "uint32": "Rgba32ui"}


def named_format(name: str) -> Format:
    if name in _PACKED:
        return Format(name, 1, "u4", _PACKED[name])
    match = re.fullmatch(r"(R|Rg|Rgba)(8|16|32)(f|Snorm|ui|i|)", name)
    if not match:
        raise CannotRun(f"images of the format {name} are not made")
    letter, numeric = _NUMERIC[match[3]]
    return Format(name, len(match[1]), f"{letter}{int(match[2]) // 8}", numeric)


def widest_format(scalar: str) -> Format:
    if scalar not in _BY_SCALAR:
        raise CannotRun(f"images, inputs and outputs of {scalar} are not made")
    return named_format(_BY_SCALAR[scalar])
