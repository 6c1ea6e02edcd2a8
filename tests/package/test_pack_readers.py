"""The three readers give the same answers, to whole packs and to broken ones."""

import hashlib
import json
import random
import struct
from pathlib import Path

import pytest

import shadercc
from shadercc.package.pack.reader import items_of
from tests.support.cases import case
from tests.support.native import tool
from tests.support.packaging.pack_forgery import mutated
from tests.support.packaging.pack_samples import (
    ANSWERS,
    ITEMS,
    LOOKUPS,
    ODD,
    SPIRV,
    VERSION_1,
    VERSION_2,
    found,
)
from tests.support.packaging.packs import (
    FOLDER,
    STRICT,
    CReader,
    Found,
    JavaScriptReader,
    Lookup,
    agreed_answers,
    every_variant,
    packed,
    read_in_python,
    with_checksum,
)

each_version = pytest.mark.parametrize("stored", [VERSION_1, VERSION_2], ids=["version 1", "version 2"])


@each_version
def test_a_stored_pack_opens(read, stored):
    assert read([stored], LOOKUPS) == [ANSWERS]


def test_without_compression_the_writer_still_writes_version_1():
    assert packed(ITEMS, compress=False) == VERSION_1


def test_a_released_pack_gives_the_entries_that_the_released_readers_gave(read):
    """Commit 7c02f28 made released.pack, and each of its three readers gave what released.json has."""
    pack, entries = (
        (FOLDER / "released.pack").read_bytes(),
        json.loads((FOLDER / "released.json").read_text()),
    )
    lookups = [Lookup(*each[:4]) for each in entries]
    assert [(each.name, each.stage, each.variant, each.target) for each in shadercc.Pack(pack)] == lookups

    def digests(answer):
        contents = answer.code, json.dumps(answer.reflection).encode()
        return [answer.format, *(hashlib.sha256(each).hexdigest()[:16] for each in contents)]

    merged = packed(each for _, each in items_of(shadercc.Pack(pack)))
    for answers in read([pack, merged], lookups):
        assert list(map(digests, answers)) == [each[4:] for each in entries]


def test_the_calls_that_use_a_pack_in_place_work_without_compression_and_say_so_with_it(c, javascript):
    both = [VERSION_1, VERSION_2]
    assert (
        c(both, LOOKUPS, "open", "find")
        == javascript(both, LOOKUPS, "new", "find")
        == [ANSWERS, "compressed"]
    )
    refused = ["compressed" if isinstance(each, Found) else each for each in ANSWERS]
    assert c(both, LOOKUPS, method="find") == javascript(both, LOOKUPS, method="find") == [ANSWERS, refused]
    assert javascript(both, LOOKUPS, "inflateAll", "find") == [ANSWERS, ANSWERS]


@pytest.mark.parametrize(
    ("compiler", "language"),
    [("gcc", "c99"), ("clang", "c99"), ("g++", "c++11"), ("clang++", "c++20")],
)
def test_the_c_reader_compiles_without_warnings(tmp_path, compiler, language):
    flags = ("-x", language.rstrip("0129"), f"-std={language}", "-O2", *STRICT, "-Wconversion", "-Wshadow")
    assert CReader(tmp_path, compiler, *flags)([VERSION_1, VERSION_2], LOOKUPS) == [ANSWERS, ANSWERS]
    (tmp_path / "unused.c").write_text('#include "shadercc_pack.h"\n' * 2)
    tool(compiler, *flags, "-I", shadercc.reader_folder(), "-fsyntax-only", tmp_path / "unused.c")


def test_a_lookup_outlives_a_new_axis_and_needs_no_target_where_there_is_one(read):
    before = packed(every_variant("a", {"M": ("1", "2")}))
    after = packed(every_variant("a", {"A": ("on", "off"), "M": ("1", "2"), "Z": ("7", "3")}))
    answers = read([before, after, packed([])], [Lookup("a", "vertex", {"M": 2})])
    assert answers == [[found("spv", b"2")], [found("spv", b"on 2 7")], ["name"]]


def test_variants_are_found_among_ten_thousand(read):
    items = every_variant("a", {axis: tuple("9876543210") for axis in "ABCD"})
    sample = items[::11]  # from the first to the last
    for answers in read(
        [packed(items), packed(items, False)], [Lookup("a", "vertex", e.variant) for e in sample]
    ):
        assert [each.code for each in answers] == [each.code for each in sample]


def test_booleans_and_numbers_find_their_spellings(javascript):
    pack = packed(every_variant("a", {"X": ("0.5", "0", "1.0", "1e-07", "0x10")}))
    values = {False: b"0", True: b"1.0", 0.5: b"0.5", 1e-7: b"1e-07", "0x10": b"0x10", 16: None, "1": None}
    lookups = [Lookup("a", "vertex", {"X": each}) for each in values]
    expected = [[found("spv", code) if code else "value" for code in values.values()]]
    assert read_in_python([pack], lookups) == javascript([pack], lookups) == expected


def test_variant_text_in_c(c):
    one = found("wgsl", b"1 1")
    answers = {
        "LIGHTS=1,SKINNED=1": one,
        "SKINNED=1,LIGHTS=1,": one,
        ",SKINNED=\\1,,LIGHTS=1": one,
        "": found("wgsl", b"0 4"),
        "LIGHTS": "malformed",
        "LIGHTS,SKINNED=1": "malformed",
        "LIGHTS\\=1": "malformed",
        "\\": "malformed",
        "LIGHTS=1,LIGHTS=4": "malformed",
        "LIGHTS=1, SKINNED=1": "axis",
        "=1": "axis",
        "LIGHTS=1\\": "value",
        "LIGHTS=1\\,SKINNED=1": "value",
    }
    assert c([VERSION_1], [Lookup("pbr", "vertex", each, "web") for each in answers]) == [[*answers.values()]]


@each_version
def test_a_cut_or_lengthened_pack_is_an_error(read, stored):
    cut = [stored[:size] for size in range(len(stored))]
    assert read([*cut, stored + b"\0"], []) == ["cut"] * len(cut) + ["damaged"]


@each_version
def test_any_changed_byte_is_an_error(read, stored):
    results = read([replaced(at, bytes([byte ^ 1 << at % 8]), stored) for at, byte in enumerate(stored)], [])
    assert (
        results[:12] == ["not a pack"] * 8 + ["damaged" if stored is VERSION_1 else "newer"] + ["newer"] * 3
    )
    assert set(results[12:20]) <= {"damaged", "cut"}
    assert set(results[20:]) == {"damaged"}


def test_a_pack_that_claims_the_other_version_is_damaged(read):
    """The checksum does not cover the version."""
    assert set(read([replaced(8, b"\2"), replaced(8, b"\1", VERSION_2)], [])) == {"damaged"}


def test_a_newer_pack_is_told_from_a_damaged_one_whatever_follows_its_version(read):
    newer = replaced(8, b"\3")
    assert read([newer, newer[:12] + b"anything"], []) == ["newer", "newer"]


def test_tables_that_a_later_writer_adds_are_passed_over(read):
    pack, shift = bytearray(VERSION_1), 16  # room for two more tables, which keeps the blobs aligned
    directory = [list(struct.unpack_from("<2I", pack, 24 + 8 * table)) for table in range(6)]
    spans = [offset + 8 * row for offset, count in directory[:2] for row in range(count)]
    for at in (16, *range(24, 72, 8), *spans):
        struct.pack_into("<I", pack, at, struct.unpack_from("<I", pack, at)[0] + shift)
    pack[20], pack[72:72] = 8, struct.pack("<4I", 88, 1, 88, 1)
    assert read([with_checksum(pack)], LOOKUPS) == [ANSWERS]


def replaced(at, content, pack=VERSION_1):
    return pack[:at] + content + pack[at + len(content) :]


def forgeries():
    size, chance = len(VERSION_1), random.Random(1)
    (strings,) = struct.unpack_from("<I", VERSION_1, struct.unpack_from("<I", VERSION_1, 24)[0])
    for at in range(16, strings, 4):
        (number,) = struct.unpack_from("<I", VERSION_1, at)
        for each in {0, number - 1, number + 1, number + 16, size - 1, size, 1 << 29, 1 << 31, -number, -1}:
            yield replaced(at, struct.pack("<I", each % (1 << 32)))
    for at in range(strings, size):
        yield from (replaced(at, each) for each in (b"\0", b"z", b"\xf0"))
    for text in (b"\xc0\x80z", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xf4\x8f\xbf\xbf", b"\xe0\x9f\xbf"):
        yield replaced(VERSION_1.index("😀".encode()), text.ljust(4, b"z"))
    for length in range(24, size):
        yield replaced(16, struct.pack("<I", length))[:length]
    for _ in range(1000):
        pack = VERSION_1
        for _ in range(chance.randint(2, 4)):
            pack = replaced(chance.randrange(20, strings, 4), bytes([chance.randrange(20)]), pack)
        yield pack


def test_the_readers_agree_on_packs_whose_checksum_is_forged(c, javascript):
    packs, lookups = [with_checksum(each) for each in forgeries()], LOOKUPS[:10]
    expected = agreed_answers(packs, lookups, c, javascript)
    opened = [each for each in expected if isinstance(each, list)]
    assert 500 < len(opened) < len(packs) - 500
    assert any("reflection" in each for each in opened)


@each_version
def test_the_readers_agree_on_random_damage(c, javascript, stored):
    chance = random.Random(1)
    answers = agreed_answers([mutated(stored, chance) for _ in range(500)], LOOKUPS[:10], c, javascript)
    assert 50 < sum(isinstance(each, list) for each in answers) < 450


def test_javascript_lists_a_pack_and_tells_text_from_binaries(tmp_path):
    JavaScriptReader(tmp_path)
    script = case("package/packs/list.mjs")
    Path(tmp_path, "list.mjs").write_text(script)
    pack = shadercc.Pack(VERSION_1)
    assert json.loads(tool("node", tmp_path / "list.mjs", stdin=VERSION_1)) == {
        "names": ["pbr", "post/blur.comp", ODD],
        "targets": ["mobile", "vulkan", "web"],
        "differing": 'the axes of "pbr" differ between targets; name one',
        "axes": [{"LIGHTS": ["4", "1", "8"], "SKINNED": ["0", "1"]}, {}],
        "entries": [
            [
                each.name,
                each.stage,
                each.variant,
                each.target,
                None if each.code == SPIRV else each.code.decode(),
            ]
            for each in pack
        ],
        "inPlace": True,
    }
