"""The products of a plan: each output's code, reflection and native file, as bytes."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from shadercc.package.pack.spool import Spool

CODE, REFLECTION, NATIVE = KINDS = ("code", "reflection", "native")
ABSENT = -1  # marks a product that failed, or was not requested


class Contents(Protocol):
    def __getitem__(self, number: int, /) -> bytes: ...


class Products:
    """Looks products up by kind and output number. Equal contents are held once."""

    def __init__(self, contents: Contents, numbers: Mapping[str, Sequence[int]]) -> None:
        self._contents = contents
        self.numbers = numbers  # for each kind and output, an index into the contents

    def has(self, kind: str, output: int) -> bool:
        return self.numbers[kind][output] != ABSENT

    def content(self, number: int) -> bytes:
        return self._contents[number]

    def read(self, kind: str, output: int) -> bytes:
        assert self.has(kind, output)
        return self._contents[self.numbers[kind][output]]


class NewProducts(Products):
    """The products of a build in progress, whose contents are in a spool."""

    def __init__(self, count: int) -> None:
        self.spool = Spool()
        self._tables = {kind: array("i", [ABSENT]) * count for kind in KINDS}
        super().__init__(self.spool, self._tables)

    def assign(self, kind: str, outputs: Iterable[int], number: int) -> None:
        """Gives these outputs the content that has this number in the spool."""
        table = self._tables[kind]
        for each in outputs:
            table[each] = number
