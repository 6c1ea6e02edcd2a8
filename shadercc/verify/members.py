"""Finds the offset of each scalar in a block, from its reflection."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from shadercc.reflect.model import BlockLayout, BlockMember
from shadercc.verify.failures import CannotRun
from shadercc.verify.scenario import Array


class Scalars(NamedTuple):
    """All the scalars of one member. `name` has a `{}` for each axis of `offsets`."""

    name: str
    dtype: np.dtype[np.generic]
    offsets: Array
    is_matrix: bool = False  # its last axes are the column and the row

    def byte_offsets(self) -> Array:
        return self.offsets[..., None] + np.arange(self.dtype.itemsize)

    def read(self, data: bytes) -> Array:
        return np.frombuffer(data, np.uint8)[self.byte_offsets()].view(self.dtype)[..., 0]

    def write(self, data: Array, values: Array) -> None:
        data[self.byte_offsets()] = values.astype(self.dtype)[..., None].view(np.uint8)


def as_template(name: str) -> str:
    """Escapes a name for use in a format string."""
    return name.replace("{", "{{").replace("}", "}}")


def size_with(block: BlockLayout, elements: int) -> int:
    """The block's size if its run-time array has that many elements."""
    tails = (m.offset + elements * m.array_strides[0] for m in block.members if m.type.array[:1] == (0,))
    return max([block.size, *tails])


def scalars(
    members: Sequence[BlockMember], size: int, name: str = "", bases: Array | None = None
) -> Iterator[Scalars]:
    for position, member in enumerate(members):
        path = f"{name}.{as_template(member.name) or position}"
        type, offsets = member.type, np.asarray(member.offset + (0 if bases is None else bases))
        axes = [
            (n or (size - member.offset) // s, s)
            for n, s in zip(type.array, member.array_strides, strict=True)
        ]
        dtype = np.dtype(np.void) if type.scalar == "struct" else _dtype(type.scalar)
        if member.matrix_stride:
            strides = (member.matrix_stride, dtype.itemsize)[:: -1 if member.row_major else 1]
            axes += zip((type.columns, type.components), strides, strict=True)
        elif type.components > 1:
            axes.append((type.components, dtype.itemsize))
        for count, stride in axes:
            offsets = offsets[..., None] + np.arange(count) * stride
        path += "[{}]" * len(axes)
        if type.scalar == "struct":
            yield from scalars(member.members, size, path, offsets)
        else:
            yield Scalars(path, dtype, offsets, type.columns > 1)


def _dtype(scalar: str) -> np.dtype[np.generic]:
    if not scalar.startswith(("float", "int", "uint")):
        raise CannotRun(f"buffers that hold a {scalar} are not made")
    return np.dtype(scalar)
