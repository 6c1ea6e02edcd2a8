"""The pack's writer, and what only the Python reader has."""

import random
import struct

import pytest

import shadercc
from tests.support.packaging.packs import every_variant, item, packed, with_checksum

AXES = {"LIGHTS": ("4", "1"), "FOG": ("0", "1")}
ITEMS = [
    *every_variant("pbr", AXES),
    *every_variant("pbr", AXES, stage="fragment"),
    *every_variant("pbr", AXES, target="web", format="wgsl"),
    *every_variant("sky", {"SUN": ("1",)}),
    item("sky", target="web"),
]


def test_the_bytes_depend_on_no_order():
    shuffled = [each._replace(axes=dict(reversed(each.axes.items()))) for each in ITEMS]
    random.Random(1).shuffle(shuffled)
    assert packed(shuffled) == packed(ITEMS)
    assert packed(shuffled, compress=False) == packed(ITEMS, compress=False)


def test_equal_code_and_reflection_are_stored_once_and_compactly():
    pack = packed([item(name, code=b"shared code") for name in "abc"], compress=False)
    assert pack.count(b"shared code") == pack.count(b'"stage"') == 1
    assert b'{"version":1,"stage":"vertex"}\0' in pack


def test_two_items_with_one_key_are_named():
    with pytest.raises(shadercc.ShaderError) as raised:
        packed([*ITEMS, ITEMS[1]._replace(code=b"other")])
    assert raised.value.cause == (
        "item 1 and item 14 are both the vertex shader of 'pbr' for 'spirv', variant FOG=1,LIGHTS=4"
    )


def test_one_name_has_one_set_of_axes_for_a_target():
    with pytest.raises(shadercc.ShaderError, match="item 0 and item 2 give 'a' for 'spirv' different axes"):
        packed(
            [*every_variant("a", {"N": ("1", "2")}), *every_variant("a", {"N": ("2", "1")}, stage="fragment")]
        )


@pytest.mark.parametrize("name", ["a\0b", "a\udcffb"], ids=["NUL", "surrogate"])
def test_a_name_that_c_could_not_look_up_is_refused(name):
    with pytest.raises(shadercc.ShaderError, match="cannot hold the name"):
        packed([item(name)])


def test_variants_are_numbered_up_to_32_bits():
    def last_variant(count):
        axes = {f"A{index}": ("0", "1") for index in range(count)}
        return item("a", axes=axes, variant=dict.fromkeys(axes, "1"))

    (entry,) = shadercc.Pack(packed([last_variant(31)]))
    assert entry.variant == last_variant(31).variant
    with pytest.raises(shadercc.ShaderError, match="more combinations than a pack can number"):
        packed([last_variant(32)])


def test_a_pack_lists_what_it_holds():
    pack = shadercc.Pack(memoryview(packed(ITEMS)))
    assert (pack.names, pack.targets, len(pack)) == (("pbr", "sky"), ("spirv", "web"), len(ITEMS))
    assert (pack.axes("pbr"), pack.axes("sky", "web")) == (AXES, {})
    with pytest.raises(LookupError, match="differ between targets"):
        pack.axes("sky")
    assert len({repr(each) for each in pack}) == len(ITEMS)
    assert all(pack.find(each.name, each.stage, each.variant, each.target) == each for each in pack)


def test_an_entry_is_the_callers_own_and_has_every_axis():
    pack = shadercc.Pack(packed(ITEMS))
    pack.find("pbr", "vertex", target="web").reflection.clear()
    entry = pack.find("pbr", "vertex", {"FOG": True}, target="web")
    assert (entry.variant, entry.reflection["stage"]) == ({"FOG": "1", "LIGHTS": "4"}, "vertex")


def test_errors_name_the_file_and_the_choices(tmp_path):
    path = tmp_path / "a.pack"
    path.write_bytes(packed(ITEMS))
    with pytest.raises(LookupError) as raised:
        shadercc.Pack(path).find("pbr", "vertex", {"LIGHTS": 2}, "web")
    assert str(raised.value) == f"{path}: error: the axis 'LIGHTS' of 'pbr' has no value 2; it has '4', '1'"
    path.write_bytes(packed(ITEMS)[:-1])
    with pytest.raises(shadercc.ShaderError, match=r"a\.pack: error: the pack is cut short"):
        shadercc.Pack(str(path))


@pytest.mark.parametrize(
    ("table", "field", "cause"),
    [
        (0, 0, "string 0 is misplaced"),
        (1, 1, "blob 0 is misplaced"),
        (2, 1, "program 0 names a missing string, 9999"),
        (2, 5, "the shader records of program 0 are misplaced"),
        (3, 2, "the value records of program 0 are misplaced"),
        (5, 1, "variant 9999 of program 0 is out of range"),
        (5, 3, "program 0 names a missing blob, 9999"),
    ],
)
def test_a_wrong_record_is_named_though_the_checksum_is_right(table, field, cause):
    pack = bytearray(packed(every_variant("a", {"N": ("1",)}), compress=False))
    (offset,) = struct.unpack_from("<I", pack, 24 + 8 * table)
    struct.pack_into("<I", pack, offset + 4 * field, 9999)
    with pytest.raises(shadercc.ShaderError, match=f"the pack is damaged: {cause}$"):
        shadercc.Pack(with_checksum(pack))


@pytest.mark.parametrize(
    ("start", "cause"), [(b"", "not a shader pack"), (packed(ITEMS), "longer than")], ids=["zeros", "pack"]
)
def test_a_huge_file_is_read_no_further_than_its_header_says(tmp_path, start, cause):
    with (tmp_path / "a.pack").open("wb") as file:
        file.write(start)
        file.truncate(1 << 40)
    with pytest.raises(shadercc.ShaderError, match=cause):
        shadercc.Pack(tmp_path / "a.pack")
    (tmp_path / "a.pack").unlink()


def test_reflection_may_nest_only_so_deep():
    def pack_with(value):
        reflection = b'{"stage":"vertex","x":"%s"}' % (b"x" * (len(value) - 2))
        pack = packed([item("a")._replace(reflection=reflection)], compress=False)
        return shadercc.Pack(with_checksum(pack.replace(reflection[22:-1], value)))

    assert pack_with(b'"\\"%s"' % (b"[" * 700)).find("a", "vertex").reflection["x"] == '"' + "[" * 700
    assert pack_with(b"[%s[]]" % (b"[]," * 700)).find("a", "vertex").reflection["x"] == [[]] * 701
    with pytest.raises(shadercc.ShaderError, match=r"reflection is wrong \('a', 'vertex', for 'spirv'\)"):
        pack_with(b"[" * 700 + b"]" * 700).find("a", "vertex")
