"""Format version 2: its size, what a lookup inflates, and packs that lie about their sizes."""

import json
import struct
import tracemalloc
import zlib
from itertools import product
from pathlib import Path
from random import Random

import pytest

import shadercc
from shadercc.cli import main
from shadercc.package.pack.writer import pack_pieces
from tests.support.cases import case
from tests.support.native import tool
from tests.support.packaging.pack_forgery import (
    BLOBS,
    BLOCKS,
    LIMIT,
    PROGRAMS,
    SHADERS,
    Parts,
    joined,
    repaired,
    split,
)
from tests.support.packaging.pack_samples import ANSWERS, ITEMS, LOOKUPS, VERSION_1, VERSION_2
from tests.support.packaging.packs import (
    JavaScriptReader,
    Lookup,
    agreed_answers,
    item,
    packed,
    read_in_python,
)

PARTS, (INDEX, STREAMS) = Parts.of(VERSION_2), split(VERSION_2)
ONE, ITS_LOOKUP = Parts.of(packed([item("a")])), [Lookup("a", "vertex")]  # its code is blob 0, in block 1


def lines(chance, size):
    return b"".join(
        b"    float v%d = %r;\n" % (chance.getrandbits(20), chance.random()) for _ in range(size // 40)
    )


def material(size, feature_count):
    """Returns variants of about `size` bytes, in which each feature adds lines and a resource."""
    chance, axes = Random(1), {f"F{index}": ("0", "1") for index in range(feature_count)}
    sections = [(lines(chance, size // feature_count), lines(chance, 400)) for _ in axes]
    items = []
    for values in product(*axes.values()):
        variant = dict(zip(axes, values, strict=True))
        code = b"".join(
            always + own * int(each) for (always, own), each in zip(sections, values, strict=True)
        )
        resources = [{"name": axis * 200} for axis in axes if variant[axis] == "1"]
        reflection = json.dumps({"stage": "vertex", "resources": resources}).encode()
        items.append(item("a", axes=axes, variant=variant, code=code)._replace(reflection=reflection))
    return items


def costs(c, pack, lookups):
    """Returns the bytes that the C reader allocates and inflates: to open the pack, and for each lookup."""
    steps = [f"open_with x{pack.hex()}", *(c.line("load", each) for each in lookups)]
    return [
        tuple(map(int, each.split())) for each in c.run(e for step in steps for e in (step, "costs"))[1::2]
    ]


def test_the_writer_still_writes_what_the_stored_pack_holds():
    """Compares what is inside the streams, since another zlib may deflate it to other bytes."""
    made = Parts.of(packed(ITEMS))
    assert (made.tables[:BLOCKS], made.text) == (PARTS.tables[:BLOCKS], PARTS.text)
    assert list(map(zlib.decompress, made.streams)) == list(map(zlib.decompress, PARTS.streams))


def test_wider_fields_and_more_tables_are_read_too(read):
    more = Parts([*PARTS.tables, [[1, 2], [3, 4]]], PARTS.text, PARTS.streams)
    assert read([PARTS.pack(), more.pack()], LOOKUPS) == [ANSWERS, ANSWERS]


@pytest.mark.parametrize("size", [50_000, 300_000])
def test_what_variants_share_is_stored_once_though_it_is_out_of_deflates_reach(read, size):
    items = material(size, 5)
    pack = packed(items)
    assert len(pack) < 1.2 * len(zlib.compress(items[-1].code))
    (answers,) = read([pack], [Lookup("a", "vertex", each.variant) for each in items[::9]])
    assert [each[1:] for each in answers] == [(e.code, json.loads(e.reflection)) for e in items[::9]]


def test_a_lookup_inflates_at_most_256_kb_or_twice_a_larger_shader(c):
    chance, sizes = Random(2), [5_000, 90_000, 400_000, 0, 191_992, 30_000, 200_000, 100_000, 90_000, 191_993]
    items = []
    for index, size in enumerate(sizes):
        reflection = json.dumps({"stage": "vertex", "x": chance.randbytes(10_000).hex()}).encode()
        items.append(item(str(index), code=lines(chance, 2 * size)[:size])._replace(reflection=reflection))
    pack = packed(items)
    assert [each.code for each in shadercc.Pack(pack)] == [each.code for each in items]
    opening, *loads = costs(c, pack, [Lookup(each.name, "vertex") for each in items])
    assert opening == (len(split(pack)[0]),) * 2
    for size, (_, inflated) in zip(sizes, loads, strict=True):
        assert size < inflated <= (256_000 if size <= 191_992 else 2 * size + 64_000)


def test_any_bytes_come_back_from_their_pieces():
    chance = Random(3)
    words = [b"\n", b"}", b"\xf8\0\2\0", b"\0", *(chance.randbytes(each) for each in (1, 7, 15, 16, 17, 40))]
    starts = [b"", b"{", b"\x03\x02\x23\x07"]
    codes = [
        chance.choice(starts) + b"".join(chance.choices(words, k=chance.randrange(99))) for _ in range(999)
    ]
    items = [item(f"{index:03}", code=each) for index, each in enumerate(codes)]
    assert [each.code for each in shadercc.Pack(packed(items))] == codes


def test_a_pack_of_nothing_but_empty_code_is_read(read):
    assert read([packed([item("a", code=b"")])], ITS_LOOKUP)[0][0].code == b""


def test_writing_and_listing_hold_little_of_a_large_pack_in_memory(tmp_path):
    def peak(action):
        tracemalloc.start()
        action()
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    def write():
        with (tmp_path / "a.pack").open("wb") as file:
            file.writelines(pack_pieces(("", item(str(e), code=b"%8d" % e * 10_000)) for e in range(600))())

    assert peak(write) < 24_000_000  # half of the code
    assert peak(lambda: main(["pack", "list", str(tmp_path / "a.pack")])) < 24_000_000
    assert shadercc.Pack(tmp_path / "a.pack").find("599", "vertex").code == b"     599" * 10_000


def test_the_writer_refuses_what_no_reader_would_take():
    with pytest.raises(
        shadercc.ShaderError, match=r"at most 67,108,856 bytes in one shader.*without compression"
    ):
        packed([item("a", code=bytes(LIMIT))])


def with_count(table, count):
    index = bytearray(INDEX)
    struct.pack_into("<I", index, 8 + 16 * table, count)
    return joined(index, STREAMS)


@pytest.mark.parametrize("excess", [1, (1 << 32) - 1 - LIMIT])
def test_a_declared_size_over_the_limit_is_refused_before_it_is_allocated(c, javascript, excess):
    packs = [
        joined(INDEX, STREAMS, index_size=LIMIT + excess),
        PARTS.with_field(BLOCKS, 1, 2, LIMIT + excess).pack(),
        PARTS.with_field(BLOBS, 3, 1, LIMIT + excess).pack(),
        with_count(PROGRAMS, (1 << 20) + excess),
        with_count(SHADERS, (1 << 24) + excess),
    ]
    assert agreed_answers(packs, LOOKUPS, c, javascript) == ["limit"] * len(packs)
    assert max(allocated for each in packs for allocated, _ in costs(c, each, [])) < 4096


@pytest.fixture(scope="module")
def bomb():
    """A stream of 1 MB that inflates to 1 GiB of zeros."""
    deflater, zeros = zlib.compressobj(9), bytes(1 << 20)
    first, repeated = (deflater.compress(zeros) + deflater.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + repeated * 1023 + b"\3\0" + struct.pack(">2H", (1 << 30) % 65521, 1)


def test_a_stream_that_is_longer_than_it_declares_is_stopped_early(c, javascript, bomb, tmp_path):
    packs = [joined(INDEX, STREAMS, index_stream=bomb), ONE.with_stream(1, bomb).pack()]
    assert agreed_answers(packs, ITS_LOOKUP, c, javascript) == ["damaged", ["damaged"]]
    JavaScriptReader(tmp_path)
    Path(tmp_path, "peak.mjs").write_text(case("package/packs/peak_memory.mjs"))
    for pack in packs:
        assert sum(allocated for allocated, _ in costs(c, pack, ITS_LOOKUP)) < 4096
        message, megabytes = tool("node", tmp_path / "peak.mjs", stdin=pack).splitlines()
        assert b"does not inflate to the size" in message and int(megabytes) < 100
        tracemalloc.start()
        read_in_python([pack], ITS_LOOKUP)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 4 * len(pack)


def test_javascript_inflates_all_blocks_only_within_a_limit(javascript):
    parts = Parts.of(packed([item("a")]))
    parts.tables[BLOCKS] += [[sum(map(len, parts.streams)), 0, LIMIT]] * 16
    assert javascript([parts.pack()], ITS_LOOKUP, "inflateAll") == ["limit"]
    assert javascript([parts.pack()], ITS_LOOKUP)[0][0].code == b"code"


def test_wrong_streams_and_pieces_are_found_when_the_shader_is_read(read):
    def pieces(*numbers):
        return ONE.with_block(1, b"code" + struct.pack(f"<{len(numbers)}I", *numbers))

    stream = ONE.streams[1]
    wrong = [
        *(ONE.with_stream(1, each) for each in (b"", stream[:-1], stream + b"\0", stream[:-1] + b"\xff")),
        *(ONE.with_field(BLOCKS, 1, 2, size) for size in (11, 13, LIMIT)),
        *(ONE.with_field(BLOBS, 0, 0, offset) for offset in (5, 12, -1, -8)),
        *(ONE.with_field(BLOBS, 0, 1, size) for size in (3, 5, LIMIT)),
        *(pieces(*each) for each in [(0, 0, 0, 4), (0, 3), (9, 4), ((1 << 32) - 2, 4), (0, 3, 0, 2)]),
    ]
    assert read([each.pack() for each in wrong], ITS_LOOKUP) == [["damaged"]] * len(wrong)
    assert read([pieces(2, 2, 0, 1, 0, 1).pack()], ITS_LOOKUP)[0][0].code == b"decc"


def test_check_reads_every_block(tmp_path, capsys):
    (tmp_path / "a.pack").write_bytes(ONE.with_stream(1, b"wrong").pack())
    assert main(["pack", "check", str(tmp_path / "a.pack")]) == 1
    assert "a.pack: error: the pack is damaged: block 1 does not inflate" in capsys.readouterr().err


def test_the_readers_agree_on_every_forged_field_and_on_cut_or_flipped_content(c, javascript):
    packs = [repaired(VERSION_2[:size]) for size in range(24, len(VERSION_2))]
    packs += [joined(INDEX[:size], STREAMS) for size in range(len(INDEX))]
    for at, byte in enumerate(VERSION_2[20:], 20):
        packs.append(repaired(VERSION_2[:at] + bytes([byte ^ 1 << at % 8]) + VERSION_2[at + 1 :]))
    for at, byte in enumerate(INDEX):
        packs.append(joined(INDEX[:at] + bytes([byte ^ 1 << at % 8]) + INDEX[at + 1 :], STREAMS))
    for table, records in enumerate(PARTS.tables):
        for row, field in product({0, len(records) - 1}, range(len(records[0]))):
            number = records[row][field]
            forged = {0, number - 1, number + 1, 1 << 31, -number, -1}
            packs += [PARTS.with_field(table, row, field, each).pack() for each in forged]
    answers = agreed_answers(packs, LOOKUPS[:10], c, javascript)
    opened = [each for each in answers if isinstance(each, list)]
    assert 200 < len(opened) < len(packs) - 200
    assert "limit" in answers and any("damaged" in each for each in opened)


@pytest.mark.parametrize("allocation", [1, 2, 3, 4])
def test_c_reports_a_failed_allocation_and_leaks_nothing(c, allocation):
    opened, loaded = c.run(
        [f"fail {allocation}", f"open_with x{VERSION_2.hex()}", c.line("load", LOOKUPS[0])]
    )
    assert (opened if allocation == 1 else loaded) == "there is not enough memory"


def test_c_allocates_nothing_for_a_pack_without_compression(c):
    assert costs(c, VERSION_1, LOOKUPS[:1]) == [(0, 0), (0, 0)]


def test_javascript_lists_a_compressed_pack(tmp_path):
    JavaScriptReader(tmp_path)
    Path(tmp_path, "list.mjs").write_text(case("package/packs/list_compressed.mjs"))
    entries = [
        [each.name, each.stage, each.variant, each.target, None if b"\0" in each.code else each.code.decode()]
        for each in shadercc.Pack(VERSION_1)
    ]
    assert json.loads(tool("node", tmp_path / "list.mjs", stdin=VERSION_2)) == [entries, entries]
