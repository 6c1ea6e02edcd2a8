"""Reads the index and the blobs of a compressed pack, and checks each declared size before it is used."""

import zlib
from array import array
from functools import lru_cache

from shadercc.package.pack.faults import check, check_limit
from shadercc.package.pack.format import (
    COMPRESSED,
    FIELD_COUNTS,
    HEADER,
    INDEX_START,
    NUMBER,
    PIECE,
    RECORD_LIMITS,
    SIZE_LIMIT,
    TABLE_PLACE,
    Table,
    Tables,
    numbers_in,
)

_USUAL_BLOCK_SIZE = 256_000
_CACHED_BLOCKS = 64


def inflate_index(data: bytes) -> tuple[bytes, memoryview]:
    """Returns the inflated index, and the rest of the file, which holds the blocks."""
    end = INDEX_START + HEADER.unpack_from(data)[4]
    check(end <= len(data), "its index is out of bounds")
    (size,) = NUMBER.unpack_from(data, HEADER.size)
    check_limit(size, SIZE_LIMIT, "bytes in its index")
    check(size >= NUMBER.size, "its index is too short")
    return _inflated(memoryview(data)[INDEX_START:end], size, "its index"), memoryview(data)[end:]


def tables_of_index(index: bytes) -> Tables:
    (table_count,), field_counts = NUMBER.unpack_from(index), FIELD_COUNTS[COMPRESSED]
    has_room = NUMBER.size + TABLE_PLACE.size * table_count <= len(index)
    check(table_count >= len(field_counts) and has_room, "its index counts {} tables", table_count)
    tables = []
    for at, (name, field_count, limit) in enumerate(
        zip(Tables._fields, field_counts, RECORD_LIMITS, strict=True)
    ):
        offset, count, widths = TABLE_PLACE.unpack_from(index, NUMBER.size + TABLE_PLACE.size * at)
        widths = widths[:field_count]
        check_limit(count, limit, name)
        check(all(1 <= each <= 4 for each in widths), "the table of {} has a field of a wrong width", name)
        check(offset + count * sum(widths) <= len(index), "the table of {} is out of bounds", name)
        starts = (offset + count * sum(widths[:field]) for field in range(field_count))
        tables.append(Table(_column(index, *each, count) for each in zip(starts, widths, strict=True)))
    return Tables(*tables)


def _column(index: bytes, start: int, width: int, count: int) -> "array[int]":
    numbers = bytearray(4 * count)
    for byte in range(width):
        numbers[byte::4] = index[start + byte * count : start + (byte + 1) * count]
    return numbers_in(numbers)


class CompressedBlobs:
    """Makes a blob from the pieces in its block when it is asked for, and keeps the latest blocks."""

    def __init__(self, streams: memoryview, tables: Tables) -> None:
        self._streams, self._blobs, self._blocks = streams, tables.blobs, tables.blocks
        end = 0
        for at, (offset, size, inflated_size) in enumerate(tables.blocks):
            check_limit(inflated_size, SIZE_LIMIT, "bytes in a block")
            is_placed, end = offset >= end, offset + size
            check(is_placed and end <= len(streams) and inflated_size > 0, "block {} is misplaced", at)
        _, sizes, blocks = tables.blobs.columns
        check_limit(max(sizes, default=0), SIZE_LIMIT, "bytes in a blob")
        check(max(blocks, default=-1) < len(tables.blocks), "a blob names a missing block")
        self._usual_block = lru_cache(_CACHED_BLOCKS)(self._block)
        self._large_block = lru_cache(2)(self._block)  # one of code, and one of reflection

    def __getitem__(self, number: int) -> bytes:
        at, size, row = self._blobs[number]
        is_usual = self._blocks[row][2] <= _USUAL_BLOCK_SIZE
        block, blob = (self._usual_block if is_usual else self._large_block)(row), bytearray()
        while len(blob) < size:
            check(at + PIECE.size <= len(block), "the pieces of blob {} are out of bounds", number)
            start, length = PIECE.unpack_from(block, at)
            fits = 0 < length <= size - len(blob) and start + length <= len(block)
            check(fits, "a piece of blob {} is misplaced", number)
            blob += block[start : start + length]
            at += PIECE.size
        return bytes(blob)

    def _block(self, row: int) -> bytes:
        offset, size, inflated_size = self._blocks[row]
        return _inflated(self._streams[offset : offset + size], inflated_size, f"block {row}")


def _inflated(stream: memoryview, size: int, name: str) -> bytes:
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(stream, size + 1)  # one byte more tells a longer stream
    except zlib.error:
        content = b""
    is_whole = len(content) == size and inflater.eof and not inflater.unused_data
    check(is_whole, "{} does not inflate to the {} bytes that it declares", name, size)
    return content
