"""One translation, as packs and headers take it."""

from collections.abc import Mapping
from typing import NamedTuple


class Item(NamedTuple):
    name: str  # its program's, or else its source's path in the project and any entry point
    target: str  # the target's name
    axes: Mapping[str, tuple[str, ...]]  # of its variants, by name; each one's first value is its default
    variant: Mapping[str, str]
    format: str  # the code's suffix: spv, glsl, hlsl, metal, wgsl, or the native step's
    code: bytes
    reflection: bytes  # JSON, which also tells its stage
