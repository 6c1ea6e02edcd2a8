"""A stored pack of each format version, with lookups and the answers that they must give."""

import struct

from tests.support.packaging.packs import FOLDER, Found, Lookup, every_variant, item

ODD = "\ufeffé \"'\n*/\\😀"
SPIRV = struct.pack("<5I", 0x07230203, 0x10000, 0, 1, 0)
AXES = {"SKINNED": ("0", "1"), "LIGHTS": ("4", "1", "8")}

# What version1.pack and version2.pack hold. None may ever change: a new format version gets a new file.
ITEMS = [
    *every_variant("pbr", AXES, target="web", format="wgsl")[:-1],
    item("pbr", "fragment", "web", AXES, {"SKINNED": "0", "LIGHTS": "4"}, b"4 lights", "wgsl"),
    *every_variant("pbr", {"LIGHTS": ("1", "2")}, target="mobile", format="glsl"),
    item("post/blur.comp", "compute", "vulkan", code=SPIRV),
    *every_variant(ODD, {"a,=\\": ("", "vec2(0, 1)", "x=\\")}, target="web", format="wgsl"),
]
VERSION_1 = (FOLDER / "version1.pack").read_bytes()
VERSION_2 = (FOLDER / "version2.pack").read_bytes()


def found(format, code, stage="vertex"):
    return Found(format, code, {"version": 1, "stage": stage})


_CASES = [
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
LOOKUPS = [lookup for lookup, _ in _CASES]
ANSWERS = [answer for _, answer in _CASES]
