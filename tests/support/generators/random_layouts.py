"""Seeded buffer layouts with random offsets, strides and gaps."""

import random

from tests.support.shaders import kernel


class RandomLayout:
    """A random block type in SPIR-V assembly. `leaves` has the index path and offset of each scalar."""

    def __init__(self, seed, scalar, size):
        self.random, self.scalar, self.size = random.Random(seed), scalar, size
        self.types, self.annotations = [], []
        for count in (2, 3, 4):
            self.types.append(f"%v{count} = OpTypeVector {scalar} {count}")
            self.types += [f"%m{columns}x{count} = OpTypeMatrix %v{count} {columns}" for columns in (2, 3, 4)]
        self.block, _, self.leaves, _ = self._struct(2)

    def _spaced(self, least):
        choice = self.random.choice
        aligned = least + -least % choice([self.size, 8, 16, 16])
        return aligned + choice([0, 0, 0, 0, self.size, 16, 80])

    def _declare(self, definition):
        self.types.append(f"%t{len(self.types)} = {definition}")
        return f"%t{len(self.types) - 1}"

    def _any(self, depth):
        """Returns the type, its size, its leaves, and the decorations that its member needs."""
        kinds = [self._vector, self._vector, self._matrix, *[self._array, self._struct] * bool(depth)]
        return self.random.choice(kinds)(depth - 1)

    def _vector(self, _):
        count = self.random.randint(1, 4)
        leaves = [((at,) * (count > 1), at * self.size) for at in range(count)]
        return f"%v{count}" if count > 1 else self.scalar, count * self.size, leaves, []

    def _matrix(self, _):
        columns, rows, row_major = (
            self.random.randint(2, 4),
            self.random.randint(2, 4),
            self.random.random() < 0.5,
        )
        stride = self._spaced((columns if row_major else rows) * self.size)
        across, down = (self.size, stride) if row_major else (stride, self.size)
        leaves = [((c, r), c * across + r * down) for c in range(columns) for r in range(rows)]
        decorations = ["RowMajor" if row_major else "ColMajor", f"MatrixStride {stride}"]
        return f"%m{columns}x{rows}", stride * (rows if row_major else columns), leaves, decorations

    def _array(self, depth):
        (element, size, leaves, decorations), count = self._any(depth), self.random.choice([1, 2, 5])
        stride, name = self._spaced(size), self._declare(f"OpTypeArray {element} %int_{count}")
        self.annotations.append(f"OpDecorate {name} ArrayStride {stride}")
        leaves = [((at, *path), at * stride + offset) for at in range(count) for path, offset in leaves]
        return name, count * stride, leaves, decorations

    def _struct(self, depth):
        members = [self._any(depth) for _ in range(self.random.randint(1, 3))]
        name, end, all_leaves = self._declare("OpTypeStruct " + " ".join(each[0] for each in members)), 0, []
        for at, (_, size, leaves, decorations) in enumerate(members):
            start = self._spaced(end)
            self.annotations += [
                f"OpMemberDecorate {name} {at} {each}" for each in (f"Offset {start}", *decorations)
            ]
            all_leaves += [((at, *path), start + offset) for path, offset in leaves]
            end = start + size
        return name, end, all_leaves, []

    def reader(self, storage, leaves, declarations=""):
        """Returns a shader that converts eight leaves to the ints of `kernel`."""
        body = "".join(
            f"%p{n} = OpAccessChain %ptr_leaf %random {' '.join(f'%int_{index}' for index in path)}\n"
            f"%x{n} = OpLoad {self.scalar} %p{n} %i{n} = OpConvertFToS %int %x{n} OpStore %at_{n} %i{n}\n"
            for n, (path, _) in enumerate(leaves)
        )
        declarations += f"""\n{" ".join(self.types)} %ptr_leaf = OpTypePointer {storage} {self.scalar}
        %ptr_block = OpTypePointer {storage} {self.block} %random = OpVariable %ptr_block {storage}"""
        annotations = (
            f"{' '.join(self.annotations)} OpDecorate {self.block} Block OpDecorate %random Binding 1"
        )
        return kernel(body, declarations, annotations).encode()
