"""The shaders of a pipeline, and the draw, dispatch or launch to run with them."""

import struct
from typing import NamedTuple

COUNTING = struct.pack("<256f", *range(1, 257))


class Shader(NamedTuple):
    stage: str  # as reflection names it
    code: bytes
    entry_point: str = "main"


class Work(NamedTuple):
    vertices: int = 3
    topology: str = "triangle_list"  # Vulkan's name; with a patch size, it is a list of patches
    patch_size: int = 0
    groups: tuple[int, int, int] = (1, 1, 1)  # of a dispatch or a mesh draw, or the size of a launch
    culls: bool = False  # back faces, which are the clockwise ones
    flipped: bool = False  # the viewports, which undoes `flip_y`
    views: int = 0  # a mask, for multiview
    captures: bool = False  # transform feedback, into two buffers
    tests_stencil: bool = False  # a fragment passes if its reference is STENCIL
    numbers: bytes = COUNTING
