"""Asks the driver for the layout of a block that is `shared` or `packed`, as its host must."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from OpenGL import GL

from shadercc.reflect.model import BlockLayout, BlockMember
from shadercc.verify.members import scalars
from shadercc.verify.opengl_sources.uniforms import by_opengl_name
from shadercc.verify.scenario import Array

_PROPERTIES = (GL.GL_OFFSET, GL.GL_ARRAY_STRIDE, GL.GL_MATRIX_STRIDE, GL.GL_IS_ROW_MAJOR)
_OUTERMOST_INDEX = re.compile(r"^(\w+)\[(\d+)\]")


def has_standard_layout(block: BlockLayout, is_storage: bool, source: str) -> bool:
    """Whether the source says std140 or std430, for this block or for all. The offsets are then no choice."""
    storage, name = "buffer" if is_storage else "uniform", re.escape(block.name)
    return bool(re.search(rf"\bstd(?:140|430)\b[^;{{]*\b{storage}\s*(?:;|{name}\b)", source))


def moved_bytes(program: int, block: BlockLayout, is_storage: bool, size: int) -> tuple[Array, Array]:
    """Returns the offset of each byte of a block's values: in the reflection, and for the driver."""
    ours, theirs = [np.zeros(0, int)], [np.zeros(0, int)]
    for member in block.members:
        axes = zip(member.type.array, member.array_strides, strict=True)
        lengths = tuple(count or (size - member.offset) // stride for count, stride in axes)
        for part in by_opengl_name(replace(member, type=replace(member.type, array=lengths))):
            if moved := _as_the_driver_has(program, block, part, is_storage):
                ours += (each.byte_offsets().ravel() for each in scalars([part], size))
                theirs += (each.byte_offsets().ravel() for each in scalars([moved], size))
    return np.concatenate(ours), np.concatenate(theirs)


def _as_the_driver_has(
    program: int, block: BlockLayout, member: BlockMember, is_storage: bool
) -> BlockMember | None:
    """Returns None for a member that the driver has dropped."""
    interface, name, element = GL.GL_UNIFORM, member.name, 0
    properties: tuple[Any, ...] = _PROPERTIES
    if is_storage:  # whose outermost arrays are listed only by their first elements
        interface, properties = GL.GL_BUFFER_VARIABLE, (*_PROPERTIES, GL.GL_TOP_LEVEL_ARRAY_STRIDE)
        if outermost := _OUTERMOST_INDEX.match(name):
            name, element = _OUTERMOST_INDEX.sub(r"\1[0]", name), int(outermost[2])
    for path in (f"{block.name}.{name}", name):
        index = GL.glGetProgramResourceIndex(program, interface, path.encode())
        if index != GL.GL_INVALID_INDEX:
            values, wanted = np.zeros(5, "i4"), np.array(properties, "u4")
            GL.glGetProgramResourceiv(program, interface, index, len(wanted), wanted, 5, None, values)
            offset, array_stride, matrix_stride, is_row_major, outer_stride = values.tolist()
            return replace(
                member,
                offset=offset + element * outer_stride,
                array_strides=(array_stride,) * len(member.type.array),
                matrix_stride=matrix_stride or None,
                row_major=bool(is_row_major),
            )
    return None
