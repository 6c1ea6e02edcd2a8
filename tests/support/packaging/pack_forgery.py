"""Takes a compressed pack apart and puts it together again, from docs/pack-format.md and none of shadercc.

A change in between gives a pack whose checksums are right, so that it reaches a reader's other checks.
"""

import struct
import zlib
from copy import deepcopy
from dataclasses import dataclass

STRINGS, BLOBS, PROGRAMS, AXES, VALUES, SHADERS, BLOCKS = range(7)
FIELD_COUNTS = (2, 3, 6, 3, 1, 5, 3)
LIMIT = 64 << 20


def repaired(data):
    """Returns a pack of either version with the size and the checksum that its content should have."""
    if len(data) < 24:
        return data
    rest = struct.pack("<I", len(data)) + data[20:]
    return data[:12] + struct.pack("<I", zlib.crc32(rest)) + rest


def split(pack):
    """Returns the inflated index and the streams of the blocks."""
    end = 28 + struct.unpack_from("<I", pack, 20)[0]
    return zlib.decompress(pack[28:end]), pack[end:]


def joined(index, streams, index_stream=None, index_size=None):
    stream = zlib.compress(index) if index_stream is None else index_stream
    sizes = len(stream), len(index) if index_size is None else index_size
    return repaired(struct.pack("<8s5I", b"\x89SHPK\r\n\x1a", 2, 0, 0, *sizes) + stream + streams)


@dataclass
class Parts:
    tables: list[list[list[int]]]  # each has records, which have fields; strings count from the text's start
    text: bytes
    streams: list[bytes]

    @staticmethod
    def of(pack):
        index, streams = split(pack)
        tables = []
        for table, field_count in enumerate(FIELD_COUNTS):
            at, count, widths = struct.unpack_from("<2I8s", index, 4 + 16 * table)
            tables.append([[0] * field_count for _ in range(count)])
            for field in range(field_count):
                for byte in range(widths[field]):
                    for record in tables[-1]:
                        record[field] += index[at] << 8 * byte
                        at += 1
        start, end = tables[STRINGS][0][0], sum(tables[STRINGS][-1]) + 1
        for record in tables[STRINGS]:
            record[0] -= start
        return Parts(tables, index[start:end], [streams[at : at + size] for at, size, _ in tables[BLOCKS]])

    def block(self, row):
        return zlib.decompress(self.streams[row])

    def with_field(self, table, row, field, number):
        changed = deepcopy(self)
        changed.tables[table][row][field] = number % (1 << 32)
        return changed

    def with_stream(self, row, stream):
        changed, offset = deepcopy(self), 0
        changed.streams[row] = stream
        for record, each in zip(changed.tables[BLOCKS], changed.streams, strict=True):
            record[:2] = offset, len(each)
            offset += len(each)
        return changed

    def with_block(self, row, content):
        return self.with_stream(row, zlib.compress(content)).with_field(BLOCKS, row, 2, len(content))

    def pack(self):
        """Lays out the index otherwise than shadercc does: every field is four bytes wide."""
        start = 4 + 16 * len(self.tables)
        strings = [[(offset + start) % (1 << 32), size] for offset, size in self.tables[STRINGS]]
        places, rest = struct.pack("<I", len(self.tables)), self.text
        for table in (strings, *self.tables[1:]):
            places += struct.pack("<2I8s", start + len(rest), len(table), b"\4" * 8)
            for column in zip(*table, strict=True):
                rest += bytes(each >> shift & 255 for shift in (0, 8, 16, 24) for each in column)
        return joined(places + rest, b"".join(self.streams))


def mutated(pack, chance):
    """Returns a pack of either version with a few random changes, under checksums that are right."""

    def changed(data, start=0):
        data = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            at, kind = chance.randrange(start, max(len(data), start + 1)), chance.random()
            if kind < 0.45:
                data[at : at + 1] = [(sum(data[at : at + 1]) + chance.choice([-1, 1])) % 256]
            elif kind < 0.9:
                data[at : at + 1] = [chance.choice([0, 255, chance.randrange(20), chance.randrange(256)])]
            else:
                data[at : at + chance.choice([0, 4, len(data)])] = chance.randbytes(chance.randrange(5))
        return bytes(data)

    layer = chance.choice(["file", "index", "index", "block", "block"])
    if pack[8] == 1 or layer == "file":
        return repaired(changed(pack, 20))
    index, streams = split(pack)
    if layer == "index" or not streams:
        return joined(changed(index), streams)
    parts = Parts.of(pack)
    row = chance.randrange(len(parts.streams))
    return parts.with_block(row, changed(parts.block(row))).pack()
