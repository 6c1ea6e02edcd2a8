"""An HLSL source gives Direct3D's values on every target, through either front end."""

import re

import numpy as np
import pytest

import shadercc
from shadercc.verify.scenario import VERTEX_COUNT, Row
from tests.support.native import tool
from tests.support.runners.hlsl_sources import counting, floats, key, load, run

TARGETS = ("spirv", "vkglsl", "glsl450", "hlsl60", "msl30", "wgsl")
KERNEL = "RWStructuredBuffer<float> o : register(u0); {} [numthreads(1, 1, 1)] void main() {{ {} }}"
# Declarations, expressions, and their values where b0 and t0 hold the floats 0, 1, 2...
VALUES = {
    "constant buffer packing": (
        "cbuffer C : register(b0) { float a; float3 b; float w[2]; float c; float3x3 m; float d; half k; };",
        {"b.x": 1, "w[1]": 8, "c": 9, "m[0][1]": 16, "m[2][2]": 22, "d": 23, "k": 24},
    ),
    "loose globals": ("float gain; float3 tint; float2 shift;", {"tint.x": 1, "shift.y": 5}),
    "row_major in a template": (
        "struct O { row_major float4x4 r; float2x2 c; }; ConstantBuffer<O> object : register(b0);",
        {"object.r[0][1]": 1, "object.c[0][1]": 20},
    ),
    "structured strides": (
        "struct E { float3 from; float3 to; float2x2 m; }; StructuredBuffer<E> e : register(t0);",
        {"e[1].from.x": 10, "e[1].to.x": 13, "e[1].m[0][1]": 18},
    ),
    "operators": (
        "StructuredBuffer<float> n : register(t0); float2x2 of(float x) { return float2x2(x, 2, 3, 4); }",
        {"(int(n[1]) - 8) % 3": -1, "fmod(n[1] - 8, 2)": -1, "(of(n[5]) * of(n[5]))[0][1]": 4,
"ldexp(n[3], n[2])": 12},
    ),
}  # fmt: skip


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("declarations", "values"), VALUES.values(), ids=list(VALUES))
def test_values(verifier, hlsl_front_end, target, declarations, values):
    code = "".join(f"o[{at}] = {each};" for at, each in enumerate(values))
    module = load(KERNEL.format(declarations, code), "compute", hlsl_front_end)
    buffers = {"b0": counting(64), "t0": counting(80), "u0": bytes(4 * len(values))}
    assert floats(run(verifier, module, target, "compute", buffers), "u0") == list(values.values())


@pytest.mark.parametrize("target", ["spirv", "wgsl", "hlsl60"])
def test_hlsl_that_was_written_for_vulkan(verifier, hlsl_front_end, target):
    declarations = "struct E { float3 from; float3 to; }; StructuredBuffer<E> e : register(t1);"
    module = load(KERNEL.format(declarations, "o[0] = e[1].to.x;"), "compute", hlsl_front_end)
    buffers = {"t1": counting(32), "u0": bytes(4)}
    assert floats(run(verifier, module, target, "compute", buffers, hlsl_layout="vulkan"), "u0") == [12]
    resources = shadercc.translate(module, "spirv", hlsl_layout="vulkan").reflection.resources
    assert [each.slots[0].binding for each in resources] == [0, 1]


COVER = """float4 main(uint i : SV_VertexID) : SV_Position {
    return float4(float2(i << 1 & 2, i & 2) * 8 - 4, 2, 4);
}"""
PIXELS = {
    "the position's w": ("return p.w;", 4),
    "derivatives after clip": (
        "clip(p.x - 1); float v = 0; for (int i = 0; i <= (int)p.x; i++) v += ramp[i + 1]; return ddx(v);",
        2,
    ),
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("code", "red"), PIXELS.values(), ids=list(PIXELS))
def test_pixels(verifier, hlsl_front_end, target, code, red):
    text = f"""StructuredBuffer<float> ramp : register(t0);
        float4 main(float4 p : SV_Position) : SV_Target {{ {code} }}"""
    module, feeder = load(text, "fragment", hlsl_front_end), load(COVER, "vertex", hlsl_front_end)
    seen = run(verifier, module, target, "fragment", {"t0": counting(16)}, feeder)
    assert seen.colours[0][0, 1, 0] == red


def positions(observed):
    return observed.vertices[Row("Position", 0, 4)].view("f4")


@pytest.mark.parametrize("target", TARGETS)
def test_ids_count_from_zero_whatever_the_bases(verifier, hlsl_front_end, target):
    text = """float4 main(uint v : SV_VertexID, uint i : SV_InstanceID) : SV_Position {
        return float4(v, i, 0, 1); }"""
    seen = run(verifier, load(text, "vertex", hlsl_front_end), target, "vertex")
    assert positions(seen)[:, :2].tolist() == [[each, 0] for each in range(VERTEX_COUNT)]


MATRICES = {
    "by columns": ("float3x4 m : WORLD", "", 4, [1, 5, 9, 13]),
    "by rows": ("row_major float3x4 m : WORLD", "", 3, [4, 5, 6, 7]),
    "by a typedef": ("Rows m : WORLD0", "typedef row_major float3x4 Rows;", 3, [4, 5, 6, 7]),
    "by a pragma": ("matrix<float, 3, 4> m : WORLD", "#pragma pack_matrix(row_major)\n", 3, [4, 5, 6, 7]),
}


@pytest.mark.parametrize("target", ["spirv", "glsl450", "wgsl"])
@pytest.mark.parametrize(("parameter", "before", "count", "row"), MATRICES.values(), ids=list(MATRICES))
def test_matrix_attributes(verifier, hlsl_front_end, target, parameter, before, count, row):
    text = (
        f"{before} float4 main({parameter}, float last : LAST) : SV_Position {{ return m[1] + last * 100; }}"
    )
    attributes = {at: np.tile(np.arange(4, dtype="f4") + 4 * at, (16, 1)) for at in range(count + 1)}
    seen = run(verifier, load(text, "vertex", hlsl_front_end), target, "vertex", attributes=attributes)
    assert positions(seen)[0].tolist() == [each + 400 * count for each in row]


@pytest.mark.parametrize("target", ["spirv", "glsl450", "msl30", "wgsl"])
def test_a_counter_is_a_buffer_of_its_own(verifier, dxc, target):
    module = load(KERNEL.format("", "o[o.IncrementCounter()] = 5; o[o.IncrementCounter()] = 6;"), "compute")
    seen = run(verifier, module, target, "compute", {"u0": bytes(16), "counter0": np.int32(1).tobytes()})
    assert (floats(seen, "u0"), seen.buffers[key("counter0")][0]) == ([0, 5, 6, 0], 3)
    owner, counter = shadercc.translate(module, target).reflection.resources
    assert (owner.counter, counter.name) == ("o_counter", "o_counter")


RESOURCES = """cbuffer C : register(b0) { float4 tint; }; Texture2D tex : register(t0);
SamplerState s : register(s0);
RWStructuredBuffer<float> o : register(u0); StructuredBuffer<float> i : register(t1, space2);
[[vk::binding(200)]] Texture2D placed : register(t7);
float4 main(float2 uv : UV) : SV_Target { o[0] = i[0]; return tex.Sample(s, uv) * tint + placed.Load(0); }"""


def slots(module, target, **options):
    resources = shadercc.translate(module, target, **options).reflection.resources
    return {each.name: (each.slots[0].set, each.slots[0].binding) for each in resources if each.slots}


@pytest.mark.parametrize("target", ["spirv", "vkglsl", "wgsl"])
def test_each_register_has_a_binding_of_its_own(hlsl_front_end, target):
    module = load(RESOURCES, "fragment", hlsl_front_end)
    expected = {"C": (0, 0), "placed": (0, 200), "tex": (0, 201), "s": (0, 400), "o": (0, 600), "i": (2, 201)}
    assert slots(module, target) == expected
    fewer = load(
        "SamplerState s : register(s0); Texture2D t : register(t5);"
        "float4 main() : SV_Target { return t.Sample(s, 0); }",
        "fragment",
        hlsl_front_end,
    )
    assert slots(fewer, target) == {"t": (0, 205), "s": (0, 400)}
    resources = shadercc.translate(module, target).reflection.resources
    assert {(e.name, e.register, e.binding, e.set) for e in resources} >= {
        ("placed", "t", 7, 0),
        ("i", "t", 1, 2),
    }


def test_a_mapping_names_a_register_with_its_class(dxc):
    assert slots(load(RESOURCES, "fragment"), "spirv", bindings={"0.s0": 9})["s"] == (0, 9)


LAYOUTS = {
    "cbuffer C { float4 a; float3 b; float x; };": (),
    "cbuffer C { float w[2]; float x; };": ("uniformBufferStandardLayout",),
    "struct E { float3 a; float x; }; StructuredBuffer<E> e; static float x = e[0].x;": (),
    "struct E { float3 a, b; }; StructuredBuffer<E> e; static float x = e[0].b.x;": ("scalarBlockLayout",),
}


@pytest.mark.parametrize(("declarations", "features"), LAYOUTS.items())
def test_the_reflection_says_when_vulkan_needs_scalar_layout(dxc, declarations, features):
    result = shadercc.translate(
        load(f"{declarations} float4 main() : SV_Target {{ return x; }}", "fragment"), "spirv"
    )
    assert result.reflection.vulkan_features == features
    validate = ("spirv-val", "--target-env", "vulkan1.1", "-")
    tool(*validate, *("--" + re.sub("(?=[A-Z])", "-", each).lower() for each in features), stdin=result.code)
    if features:
        with pytest.raises(AssertionError, match="layout rules"):
            tool(*validate, stdin=result.code)


IMAGES = """RWTexture2D<float3> hdr; RWTexture2D<uint> counts, ids;
[[vk::image_format("rgba8")]] RWTexture2D<float4> ldr;
[numthreads(1, 1, 1)] void main(uint2 p : SV_DispatchThreadID) { hdr[p] = ids[p]; ldr[p] = 1; %s }"""


def test_no_image_format_is_invented(hlsl_front_end):
    result = shadercc.translate(
        load(IMAGES % "InterlockedAdd(counts[p], 1);", "compute", hlsl_front_end), "spirv"
    )
    tool("spirv-val", "--target-env", "vulkan1.1", "-", stdin=result.code)
    formats = {each.name: each.image.format for each in result.reflection.resources}
    assert formats == {"hdr": None, "counts": "R32ui", "ids": None, "ldr": "Rgba8"}
    assert "shaderStorageImageWriteWithoutFormat" in result.reflection.vulkan_features


@pytest.mark.parametrize("target", ["wgsl", "essl310"])
def test_a_target_that_needs_formats_asks_for_them(verifier, dxc, target):
    module = load(IMAGES % "", "compute")
    with pytest.raises(
        shadercc.UnsupportedError, match=r"a.hlsl:3.*'ids'; give it with the option 'image_formats'"
    ):
        shadercc.translate(module, target)
    code = shadercc.translate(module, target, image_formats={"hdr": "rgba16float", "0.u2": "r32uint"}).code
    assert "rgba16f" in code
    assert "r32ui" in code


def test_push_constants(hlsl_front_end):
    text = (
        "struct P { float4 tint; }; [[vk::push_constant]] P p; float4 main() : SV_Target { return p.tint; }"
    )
    (resource,) = shadercc.translate(load(text, "fragment", hlsl_front_end), "spirv").reflection.resources
    assert resource.kind == "push_constants"
