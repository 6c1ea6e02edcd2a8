"""Lays out a pack's records and content as a file, in version 1 or 2 of the format."""

import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, groupby, islice, starmap
from typing import NamedTuple

from shadercc.errors import ShaderError
from shadercc.package.pack.blocks import blocks_of
from shadercc.package.pack.format import (
    ALIGNMENT,
    CHECKSUMMED_FROM,
    COMPRESSED,
    FIELD_COUNTS,
    HEADER,
    LARGEST_NUMBER,
    MAGIC,
    NUMBER,
    PIECE,
    RECORD_LIMITS,
    SIZE_LIMIT,
    TABLE_PLACE,
    UNCOMPRESSED,
    ProgramRecord,
    Table,
    Tables,
    bytes_of,
)
from shadercc.package.pack.spool import Spool

Pieces = Callable[[], Iterator[bytes]]  # yields a file's bytes, each time that it is called

# A shader is read from one block of each kind, so together they are the most that a lookup inflates.
_CODE_BLOCK_SIZE, _REFLECTION_BLOCK_SIZE = 192_000, 64_000
_SORTED_TOGETHER = 512  # few enough that a reader which goes through all variants keeps their blocks cached


class PackContents(NamedTuple):
    """What both versions hold."""

    programs: Table
    axes: Table
    values: Table
    shaders: Table
    strings: list[bytes]
    blobs: list[int]  # their numbers in the spool
    spool: Spool


def uncompressed_layout(contents: PackContents) -> Pieces:
    programs, axes, values, shaders, strings, blobs, spool = contents
    counts = len(strings), len(blobs), len(programs), len(axes), len(values), len(shaders)
    directory, end = [], HEADER.size + 8 * len(counts)
    for field_count, count in zip(FIELD_COUNTS[UNCOMPRESSED], counts, strict=True):
        directory.append((end, count))
        end += 4 * field_count * count
    string_spans, blob_spans = _spans(strings, end), Table.empty(2)
    text = b"".join(each + b"\0" for each in strings)
    strings_end = end = end + len(text)
    for size in map(spool.size, blobs):
        offset = end + -end % ALIGNMENT
        end = _checked_size(offset + size + 1)
        blob_spans.append((offset, size))
    records = chain(directory, string_spans, blob_spans, programs, axes, values, shaders)
    start = bytes_of(chain.from_iterable(records)) + text

    def body() -> Iterator[bytes]:
        yield start
        written = strings_end
        for number, (offset, size) in zip(blobs, blob_spans, strict=True):
            yield bytes(offset - written) + spool[number] + b"\0"
            written = offset + size + 1

    return _with_header(UNCOMPRESSED, end, len(counts), body)


def compressed_layout(contents: PackContents) -> Pieces:
    programs, axes, values, shaders, strings, blobs, spool = contents
    sizes = [spool.size(each) for each in blobs]
    _check_limit(max(sizes, default=0), SIZE_LIMIT - PIECE.size, "bytes in one shader")
    offsets, rows = array("I", [0]) * len(blobs), array("I", [0]) * len(blobs)
    streams, stream_numbers, blocks, end = Spool(), [], Table.empty(3), 0
    for order, usual_size in zip(
        _blob_orders(contents), (_REFLECTION_BLOCK_SIZE, _CODE_BLOCK_SIZE), strict=True
    ):
        for block in blocks_of(((each, spool[blobs[each]]) for each in order), usual_size):
            for number, offset in block.offsets.items():
                offsets[number], rows[number] = offset, len(blocks)
            stream = zlib.compress(block.content)
            stream_numbers.append(streams.add(stream))
            blocks.append((end, len(stream), len(block.content)))
            end = _checked_size(end + len(stream))

    string_spans = _spans(strings, NUMBER.size + TABLE_PLACE.size * len(Tables._fields))
    blob_records = Table([offsets, array("I", sizes), rows])
    index = _index(Tables(string_spans, blob_records, programs, axes, values, shaders, blocks), strings)
    index_stream = zlib.compress(index)
    start = NUMBER.pack(len(index)) + index_stream

    def body() -> Iterator[bytes]:
        return chain([start], map(streams.__getitem__, stream_numbers))

    return _with_header(COMPRESSED, HEADER.size + len(start) + end, len(index_stream), body)


def _blob_orders(contents: PackContents) -> tuple[list[int], list[int]]:
    """Returns the blobs of reflection and those of code, with the ones that are alike next to each other."""
    by_target = sorted(starmap(ProgramRecord, contents.programs), key=lambda each: each.target)
    runs = [range(each.first_shader, each.first_shader + each.shader_count) for each in by_target]
    stages, _, formats, codes, reflections = contents.shaders.columns
    is_placed = bytearray(len(contents.blobs))

    def unplaced(column: "array[int]", rows: Iterable[int]) -> Iterator[int]:
        for row in rows:
            if not is_placed[column[row]]:
                is_placed[column[row]] = True
                yield column[row]

    reflection_order, code_order = list(unplaced(reflections, chain.from_iterable(runs))), []
    for run in runs:
        for (_, format), rows in groupby(run, lambda row: (stages[row], formats[row])):
            blobs = unplaced(codes, rows)
            while batch := list(islice(blobs, _SORTED_TOGETHER)):
                # An instruction renumbers the ids after it, so modules of one size are the most alike.
                if contents.strings[format] == b"spv":
                    batch.sort(key=lambda each: contents.spool.size(contents.blobs[each]))
                code_order += batch
    return reflection_order, code_order


def _index(tables: Tables, strings: list[bytes]) -> bytes:
    """Stores each byte of each field together for all records, which deflates far better than by record."""
    text = b"".join(each + b"\0" for each in strings)
    places, planes = [], []
    end = NUMBER.size + TABLE_PLACE.size * len(tables) + len(text)
    for name, table, limit in zip(Tables._fields, tables, RECORD_LIMITS, strict=True):
        _check_limit(len(table), limit, name)
        widths = [max((max(column, default=0).bit_length() + 7) // 8, 1) for column in table.columns]
        places.append(TABLE_PLACE.pack(end, len(table), bytes(widths)))
        for numbers, width in zip(map(bytes_of, table.columns), widths, strict=True):
            planes += [numbers[byte::4] for byte in range(width)]
        end += len(table) * sum(widths)
    _check_limit(end, SIZE_LIMIT, "bytes in its index")
    return b"".join([NUMBER.pack(len(tables)), *places, text, *planes])


def _spans(strings: list[bytes], start: int) -> Table:
    """Returns the records of strings that follow each other from `start`, each with its NUL."""
    *offsets, end = accumulate((len(each) + 1 for each in strings), initial=start)
    _checked_size(end)
    return Table([array("I", offsets), array("I", map(len, strings))])


def _with_header(version: int, size: int, last_field: int, body: Pieces) -> Pieces:
    checksum = zlib.crc32(HEADER.pack(MAGIC, version, 0, _checked_size(size), last_field)[CHECKSUMMED_FROM:])
    for piece in body():
        checksum = zlib.crc32(piece, checksum)
    return lambda: chain([HEADER.pack(MAGIC, version, checksum, size, last_field)], body())


def _checked_size(size: int) -> int:
    if size > LARGEST_NUMBER:
        raise ShaderError("a pack must be smaller than 4 GiB; split it")
    return size


def _check_limit(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise ShaderError(
            f"a compressed pack has at most {limit:,} {unit}, and this one needs {count:,}; "
            "split it, or make it without compression"
        )
