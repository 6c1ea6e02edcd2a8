"""The three readers give the same answers, to whole packs and to broken ones."""

import json
import random
import struct
from pathlib import Path

import pytest

import shadercc
from tests.support.cases import case
from tests.support.native import tool
from tests.support.packs import (
    FOLDER,
    SANITIZED,
    STRICT,
    CReader,
    Found,
    JavaScriptReader,
    Lookup,
    every_variant,
    item,
    packed,
    read_in_python,
    with_checksum,
)

ODD = "\ufeffé \"'\n*/\\😀"
SPIRV = struct.pack("<5I", 0x07230203, 0x10000, 0, 1, 0)
AXES = {"SKINNED": ("0", "1"), "LIGHTS": ("4", "1", "8")}

# What version1.pack holds. Neither may ever change: a new format version gets a new file.
VERSION_1_ITEMS = [
    *every_variant("pbr", AXES, target="web", format="wgsl")[:-1],
    item("pbr", "fragment", "web", AXES, {"SKINNED": "0", "LIGHTS": "4"}, b"4 lights", "wgsl"),
    *every_variant("pbr", {"LIGHTS": ("1", "2")}, target="mobile", format="glsl"),
    item("post/blur.comp", "compute", "vulkan", code=SPIRV),
    *every_variant(ODD, {"a,=\\": ("", "vec2(0, 1)", "x=\\")}, target="web", format="wgsl"),
]
VERSION_1 = (FOLDER / "version1.pack").read_bytes()


def found(format, code, stage="vertex"):
    return Found(format, code, {"version": 1, "stage": stage})


VERSION_1_ANSWERS = [
    (Lookup("pbr", "vertex", None, "web"), found("wgsl", b"0 4")),
    (Lookup("pbr", "vertex", {"LIGHTS": 8}, "web"), found("wgsl", b"0 8")),
    (Lookup("pbr", "vertex", {"SKINNED": 1}, "web"), found("wgsl", b"1 4")),
    (Lookup("pbr", "vertex", {"SKINNED": "1", "LIGHTS": 1}, "web"), found("wgsl", b"1 1")),
    (Lookup("pbr", "fragment", {}, "web"), found("wgsl", b"4 lights", "fragment")),
    (Lookup("pbr", "vertex", None, "mobile"), found("glsl", b"1")),
    (Lookup("post/blur.comp", "compute", None, "vulkan"), found("spv", SPIRV, "compute")),
    (Lookup(ODD, "vertex", None, "web"), found("wgsl", b"")),
    (Lookup(ODD, "vertex", {"a,=\\": "vec2(0, 1)"}, "web"), found("wgsl", b"vec2(0, 1)")),
    (Lookup(ODD, "vertex", {"a,=\\": "x=\\"}, "web"), found("wgsl", b"x=\\")),
    (Lookup("pbr", "vertex"), "target needed"),
    (Lookup("pb", "vertex", None, "web"), "name"),
    (Lookup("web", "vertex", None, "web"), "name"),
    (Lookup("pbr", "vertex", None, "vulkan"), "target"),
    (Lookup("pbr", "compute", None, "web"), "stage"),
    (Lookup("pbr", "vertex", {"SKINNED": 0}, "mobile"), "axis"),
    (Lookup("pbr", "vertex", {"LIGHT": 4}, "web"), "axis"),
    (Lookup("pbr", "vertex", {"LIGHTS": 2}, "web"), "value"),
    (Lookup("pbr", "vertex", {"LIGHTS": 44}, "web"), "value"),
    (Lookup("pbr", "vertex", {"LIGHTS": ""}, "web"), "value"),
    (Lookup("pbr", "vertex", {"LIGHTS": 8, "SKINNED": 1}, "web"), "not built"),
]
LOOKUPS = [lookup for lookup, _ in VERSION_1_ANSWERS]
ANSWERS = [answer for _, answer in VERSION_1_ANSWERS]


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    return CReader(tmp_path_factory.mktemp("c"), "gcc", "-std=c99", *STRICT, *SANITIZED)


@pytest.fixture(scope="module")
def javascript(tmp_path_factory):
    return JavaScriptReader(tmp_path_factory.mktemp("javascript"))


@pytest.fixture(params=["python", "c", "javascript"])
def read(request):
    return read_in_python if request.param == "python" else request.getfixturevalue(request.param)


def test_a_pack_of_version_1_opens(read):
    assert read([VERSION_1], LOOKUPS) == [ANSWERS]


def test_the_writer_still_writes_version_1():
    assert packed(VERSION_1_ITEMS) == VERSION_1


@pytest.mark.parametrize(
    ("compiler", "language"),
    [("gcc", "c99"), ("clang", "c99"), ("g++", "c++11"), ("clang++", "c++20")],
)
def test_the_c_reader_compiles_without_warnings(tmp_path, compiler, language):
    flags = ("-x", language.rstrip("0129"), f"-std={language}", "-O2", *STRICT, "-Wconversion", "-Wshadow")
    assert CReader(tmp_path, compiler, *flags)([VERSION_1], LOOKUPS) == [ANSWERS]
    (tmp_path / "unused.c").write_text('#include "shadercc_pack.h"\n' * 2)
    tool(compiler, *flags, "-I", shadercc.reader_folder(), "-fsyntax-only", tmp_path / "unused.c")


def test_a_lookup_outlives_a_new_axis_and_needs_no_target_where_there_is_one(read):
    before = packed(every_variant("a", {"M": ("1", "2")}))
    after = packed(every_variant("a", {"A": ("on", "off"), "M": ("1", "2"), "Z": ("7", "3")}))
    answers = read([before, after, packed([])], [Lookup("a", "vertex", {"M": 2})])
    assert answers == [[found("spv", b"2")], [found("spv", b"on 2 7")], ["name"]]


def test_each_of_ten_thousand_variants_is_found(read):
    items = every_variant("a", {axis: tuple("9876543210") for axis in "ABCD"})
    (answers,) = read([packed(items)], [Lookup("a", "vertex", each.variant) for each in items])
    assert [each.code for each in answers] == [each.code for each in items]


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


def test_a_cut_or_lengthened_pack_is_an_error(read):
    cut = [VERSION_1[:size] for size in range(len(VERSION_1))]
    assert read([*cut, VERSION_1 + b"\0"], []) == ["cut"] * len(cut) + ["damaged"]


def test_any_changed_byte_is_an_error(read):
    results = read([replaced(at, bytes([byte ^ 1 << at % 8])) for at, byte in enumerate(VERSION_1)], [])
    assert results[:12] == ["not a pack"] * 8 + ["damaged"] + ["newer"] * 3
    assert set(results[12:20]) <= {"damaged", "cut"}
    assert set(results[20:]) == {"damaged"}


def test_a_newer_pack_is_told_from_a_damaged_one_whatever_follows_its_version(read):
    newer = replaced(8, b"\2")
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
    expected = read_in_python(packs, lookups)
    assert javascript(packs, lookups) == expected
    for theirs, ours in zip(c(packs, lookups), expected, strict=True):
        if isinstance(ours, str):
            assert theirs == ours
        else:  # C hands reflection over unread
            assert all(
                each == other or other == "reflection" for each, other in zip(theirs, ours, strict=True)
            )
    opened = [each for each in expected if isinstance(each, list)]
    assert 500 < len(opened) < len(packs) - 500
    assert any("reflection" in each for each in opened)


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
