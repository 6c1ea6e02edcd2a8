"""HLSL stages that keep different resources at one register, as Direct3D 11 lets them."""

import struct

import pytest

import shadercc
from shadercc.cli import main

drawing = pytest.importorskip("tests.support.runners.buffer_drawing", exc_type=(ImportError, OSError))

VERTEX = """struct V { float4 p : SV_Position; float red : RED; };
V vs(uint i : SV_VertexID) {
    V v; v.p = float4(float2(i & 1, i >> 1) * 4 - 1, 0, 1); v.red = first.x; return v; }
"""
PIXEL = "float4 ps(float red : RED) : SV_Target { return float4(red, second.x, 0, 1); }"
FIRST = "cbuffer First : register(b0) { float4 first; };\n"
SECOND = "cbuffer Second : register(b0) { float4 second; };\n"
SOURCES = {
    "two files": (FIRST + VERTEX, SECOND + PIXEL),
    "one header": (FIRST + SECOND + VERTEX, FIRST + SECOND + PIXEL),
    "no registers": (
        f"cbuffer First {{ float4 first; }}; {VERTEX}",
        f"cbuffer Second {{ float4 second; }}; {PIXEL}",
    ),
    "loose globals": (f"float4 first; {VERTEX}", f"float4 second; {PIXEL}"),
}


def built(folder, front_end, vertex, pixel):
    for name, text in (("p.vs.hlsl", vertex), ("p.ps.hlsl", pixel)):
        (folder / name).write_text(text)
    arguments = [
        str(folder / "p.vs.hlsl"),
        str(folder / "p.ps.hlsl"),
        "--program=p",
        f"--front-end={front_end}",
    ]
    arguments += ["-evertex:vs", "-efragment:ps", "-tspirv", "-twgsl", "-thlsl50", "-tglsl450", "--store="]
    assert main(["pack", "create", *arguments, "-o", str(folder / "p.pack")]) == 0
    pack = shadercc.Pack(folder / "p.pack")
    return lambda target: [pack.find("p", stage, {}, target) for stage in ("vertex", "fragment")]


def slots_used(shader):
    return [
        (slot["set"], slot["binding"]) for each in shader.reflection["resources"] for slot in each["slots"]
    ]


@pytest.mark.parametrize("sources", SOURCES.values(), ids=SOURCES)
def test_each_stage_keeps_its_register_and_gets_its_own_binding(tmp_path, hlsl_front_end, sources):
    stages = built(tmp_path, hlsl_front_end, *sources)
    assert all("register(b0)" in each.code.decode() for each in stages("hlsl50"))
    for target in ("spirv", "wgsl", "glsl450"):
        vertex, pixel = (slots_used(each) for each in stages(target))
        assert (bool(vertex and pixel), set(vertex) & set(pixel)) == (True, set())


def test_both_buffers_reach_the_picture(tmp_path, hlsl_front_end):
    stages = built(tmp_path, hlsl_front_end, *SOURCES["two files"])
    buffers = {"First": struct.pack("4f", 0.2, 0, 0, 0), "Second": struct.pack("4f", 0.6, 0, 0, 0)}
    for target, draw in (("spirv", drawing.on_vulkan), ("wgsl", drawing.on_webgpu)):
        assert draw(stages(target), buffers, 3, 1, 64)[5, 5, :3].tolist() == [51, 153, 0]


def test_one_buffer_in_both_stages_keeps_one_binding(tmp_path, hlsl_front_end):
    both = "cbuffer Both : register(b0) { float4 first; float4 second; };"
    stages = built(tmp_path, hlsl_front_end, both + VERTEX, both + PIXEL)
    assert [slots_used(each) for each in stages("spirv")] == [[(0, 0)], [(0, 0)]]
