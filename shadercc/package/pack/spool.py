"""Holds many byte strings, each once: in memory, or on disk where they are large."""

import hashlib
from array import array
from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO
from weakref import finalize

DIGEST_SIZE = 20
_MOST_IN_MEMORY = 8 << 20


def digest_of(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:DIGEST_SIZE]


class Spool:
    """A set of byte strings, numbered from 0 in the order in which they were first added."""

    def __init__(self) -> None:
        self._file: BinaryIO = BytesIO()
        self._numbers: dict[bytes, int] = {}
        self.digests: list[bytes] = []
        self.offsets = array("q", [0])  # where each string starts, and where the last ends

    def add(self, content: bytes) -> int:
        digest = digest_of(content)
        if digest not in self._numbers:
            self._numbers[digest] = len(self.digests)
            self.digests.append(digest)
            end = self.offsets[-1] + len(content)
            if end > _MOST_IN_MEMORY and isinstance(self._file, BytesIO):
                self._file = self._on_disk(self._file)
            self.offsets.append(self._file.seek(self.offsets[-1]) + self._file.write(content))
        return self._numbers[digest]

    def _on_disk(self, memory: BytesIO) -> BinaryIO:
        from tempfile import TemporaryFile  # which is slow to import

        file = TemporaryFile()  # noqa: SIM115  # it lives as long as this does
        finalize(self, file.close)
        file.write(memory.getbuffer())
        return file

    def size(self, number: int) -> int:
        return self.offsets[number + 1] - self.offsets[number]

    def __getitem__(self, number: int) -> bytes:
        self._file.seek(self.offsets[number])
        return self._file.read(self.size(number))

    def __iter__(self) -> Iterator[bytes]:
        return map(self.__getitem__, range(len(self.digests)))
