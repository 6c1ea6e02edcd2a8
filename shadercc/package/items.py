"""The input record of the pack writer and the header writer."""

from collections.abc import Mapping
from typing import NamedTuple


class Item(NamedTuple):
    """One translation: one variant of a shader for one target, with its code and reflection."""

    name: str  # the program's name, or else the source's path in the project and any entry point
    target: str  # the target's name
    axes: Mapping[str, tuple[str, ...]]  # the values of each variant axis, the default first
    variant: Mapping[str, str]
    format: str  # the code's suffix: spv, glsl, hlsl, metal, wgsl, or that of the native step's output
    code: bytes
    reflection: bytes  # JSON, which also gives the stage
