"""Fills the blocks of a compressed pack, so that what its blobs have in common is stored once in each.

Deflate alone looks back only 32 KB, which is less than one large shader. So a block holds text, and for each
blob a list of the pieces of that text that make it up:

    blobs:  "a\\nb\\nc\\n", "a\\nx\\nc\\n"
    block:  "a\\nb\\nc\\nx\\n", [(0, 6)], [(0, 2), (6, 2), (4, 2)]

The format does not depend on how the pieces are chosen.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from shadercc.package.pack.format import PIECE, SIZE_LIMIT, bytes_of

# A shorter part is repeated, since a piece that refers to it and one that returns would take more room.
_SHORTEST_SHARED = 2 * PIECE.size
_SPIRV_MAGIC = b"\x03\x02\x23\x07"
_SPIRV_LABEL = b"\xf8\x00\x02\x00"


class Block(NamedTuple):
    content: bytes
    offsets: dict[int, int]  # where each blob's list of pieces starts, by the blob's number


def blocks_of(blobs: Iterable[tuple[int, bytes]], usual_size: int) -> Iterator[Block]:
    """Puts numbered blobs in blocks of at most `usual_size` bytes.

    The block of a blob that is too large for that may be up to twice the blob's size.
    """
    block = _OpenBlock()
    for number, blob in blobs:
        is_usual = len(blob) + PIECE.size <= usual_size
        limit = usual_size if is_usual else min(2 * len(blob), SIZE_LIMIT)
        if not block.add(number, blob, limit):
            yield block.closed()
            block = _OpenBlock()
            block.add(number, blob, limit)
    if block.first_pieces:
        yield block.closed()


class _OpenBlock:
    def __init__(self) -> None:
        self.first_pieces: dict[int, int] = {}  # by blob, as positions in `_pieces`
        self._pieces: list[int] = []  # each is an offset and then a size
        self._text = bytearray()
        self._offsets: dict[bytes, int] = {}  # of the parts of the text that are worth sharing
        self._limit = SIZE_LIMIT

    def add(self, number: int, blob: bytes, limit: int) -> bool:
        """Adds a blob if it fits, as the first always does. After a refusal, the block can only be closed."""
        text_size, limit = len(self._text), min(limit, self._limit)
        pieces = self._pieces_of(blob)
        if self.first_pieces and len(self._text) + 4 * (len(self._pieces) + len(pieces)) > limit:
            del self._text[text_size:]
            return False
        self.first_pieces[number], self._limit = len(self._pieces), limit
        self._pieces += pieces
        return True

    def closed(self) -> Block:
        offsets = {number: len(self._text) + 4 * at for number, at in self.first_pieces.items()}
        return Block(bytes(self._text) + bytes_of(self._pieces) or b"\0", offsets)  # no block is empty

    def _pieces_of(self, blob: bytes) -> list[int]:
        """Returns a blob's pieces, and appends the parts that are new to the text."""
        text, offsets, end = self._text, self._offsets, -1
        pieces: list[int] = []
        for part in _parts(blob):
            start = end if pieces and text.startswith(part, end) else offsets.get(part)
            if start is None:
                start = len(text)
                text += part
                if len(part) >= _SHORTEST_SHARED:
                    offsets[part] = start
            if start == end:
                pieces[-1] += len(part)
            else:
                pieces += start, len(part)
            end = start + len(part)
        return pieces


def _parts(blob: bytes) -> list[bytes]:
    """Splits a blob where variants tend to differ: SPIR-V by basic block, JSON by object and text by line."""
    separator = _SPIRV_LABEL if blob.startswith(_SPIRV_MAGIC) else b"}" if blob.startswith(b"{") else b"\n"
    *parts, rest = blob.split(separator)
    return [each + separator for each in parts] + [rest] * bool(rest)
