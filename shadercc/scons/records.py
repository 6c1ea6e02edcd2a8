"""A step's record: one file with its signature, its warnings and all of its products.

The record determines whether the step is current, `CacheDir` keeps it, and packs and headers are made from
it. The file has a line of JSON, the tables, the contents, and last a checksum of all before it.
"""

import json
import os
import zlib
from array import array
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from typing import BinaryIO, NamedTuple

from shadercc.engine.atomic_files import write_pieces
from shadercc.engine.products import KINDS, NewProducts, Products

# Every build reads every record, and a Path is slow to make.
# ruff: noqa: PTH123

FORMAT = 1  # part of every signature, so that a record of another form is never current
_PIECE = 1 << 20
_FIRST_READ = 4096  # bytes; given a size, `open` does not ask whether the file is a terminal


class Record(NamedTuple):
    """A record's first line."""

    signature: str
    scripts: str  # those that SCons was given, since several projects may share a folder
    folder: str | None  # where the loose files are
    written: dict[str, list[str]]  # by name under the folder, the short digests of what may be in each file
    digests: dict[str, str]  # one for each target and kind
    warnings: dict[str, str]  # by error format
    is_complete: bool
    sizes: Sequence[int] = ()  # how many outputs and how many contents


def short_digest(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"


def write_record(path: str, record: Record, products: NewProducts) -> None:
    tables, spool = [array("i", products.numbers[each]) for each in KINDS], products.spool
    line = json.dumps(record._replace(sizes=(len(tables[0]), len(spool.digests)))).encode() + b"\n"

    def pieces() -> Iterator[bytes]:
        checksum = 0
        for part in ([line], map(bytes, tables), [bytes(spool.offsets)], spool):
            for piece in part:
                checksum = zlib.crc32(piece, checksum)
                yield piece
        yield checksum.to_bytes(4, "little")

    write_pieces(path, pieces)


def read_heading(path: str) -> Record | None:
    """Reads a record's first line, without checking the rest."""
    with suppress(OSError, ValueError, TypeError), open(path, "rb", buffering=_FIRST_READ) as file:
        record = _heading(file)
        return record if isinstance(record.written, dict) else None
    return None


@contextmanager
def checked_record(path: str) -> Iterator[tuple[Record, Products] | tuple[None, None]]:
    """Opens a record and checks all of it. Yields a pair of None if it is missing or damaged."""
    with ExitStack() as stack:
        found: tuple[Record, Products] | tuple[None, None] = None, None
        with suppress(OSError, ValueError, TypeError):
            file = stack.enter_context(_open(path))
            checksum = 0
            while piece := file.read(_PIECE):
                checksum = zlib.crc32(piece, checksum)
            if checksum == zlib.crc32(bytes(4)):  # true of any bytes that end in their own checksum
                file.seek(0)
                found = _parsed(file)
        yield found


@contextmanager
def opened_record(path: str) -> Iterator[tuple[Record, Products]]:
    """Opens a record that `checked_record` has accepted, or that another build has since put in its place."""
    with _open(path) as file:
        yield _parsed(file)


def _open(path: str) -> BinaryIO:
    """Opens a record. A small one is read whole, which saves a system call for each of its contents."""
    with open(path, "rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size <= _PIECE:
            return BytesIO(file.readall())
    return open(path, "rb")


def _heading(file: BinaryIO) -> Record:
    return Record(*json.loads(file.readline().decode()))


def _parsed(file: BinaryIO) -> tuple[Record, Products]:
    record = _heading(file)
    outputs, contents = record.sizes
    numbers = {kind: array("i", file.read(4 * outputs)) for kind in KINDS}
    return record, Products(_Contents(file, array("q", file.read(8 * (contents + 1)))), numbers)


class _Contents:
    def __init__(self, file: BinaryIO, offsets: Sequence[int]) -> None:
        self._file = file
        self._start = file.tell()
        self._offsets = offsets

    def __getitem__(self, number: int) -> bytes:
        self._file.seek(self._start + self._offsets[number])
        return self._file.read(self._offsets[number + 1] - self._offsets[number])
