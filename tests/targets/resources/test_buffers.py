"""Buffer layouts. Each input word holds its own offset, so a result shows where a value was read."""

import struct

import pytest

import shadercc
from tests.support.native import assembled, spirv, translated
from tests.support.samples.snippets import SCALAR
from tests.support.shaders import kernel, on_compute_targets, plain_and_optimised

OFFSETS = struct.pack("<128f", *range(0, 512, 4))

# Each case is a layout, a block's members, and the offset that each expression must read.
# `one` is 1 at run time.
LAYOUTS = {
    "std140": (
        "std140",
        "float a[2]; mat2 m; vec3 v; float s;",
        {"b.a[one]": 16, "b.m[one].y": 52, "b.s": 76},
    ),
    "std430": (
        "std430",
        "float a[3]; mat2 m; vec3 v; float s;",
        {"b.a[one]": 4, "b.m[one].y": 28, "b.s": 44},
    ),
    "gaps": (
        "std140",
        "layout(offset = 24) vec2 a; layout(offset = 200) float c; layout(offset = 208) P p;",
        {"b.a.y": 28, "b.c": 200, "b.p.v.z": 232},
    ),
    "row-major": (
        "std140",
        "layout(row_major) mat2x3 m[2]; layout(row_major) M inner; M other;",
        {"b.m[one][one].z": 84, "(b.m[0] * vec2(0, 1)).y": 20, "b.inner.m[2].y": 120, "b.other.m[2].y": 164},
    ),
    "vectors off their alignment": (
        "scalar",
        "float a; vec3 v; vec2 w; P p; mat3 m;",
        {"b.v[one]": 8, "b.w.y": 20, "b.p.v.z": 36, "b.m[one][one]": 56, "(b.m * vec3(0, 0, 1)).x": 64},
    ),
    "tight arrays": (
        "scalar",
        "vec3 v[12]; layout(row_major) mat3x2 m[5]; P p[6];",
        {"b.v[one + 8].y": 112, "b.m[one][2][one]": 188, "b.p[one + 4].v[one]": 352, "last(b.v)": 140},
    ),
}
TYPES = "struct P { float a; vec3 v; }; struct M { mat3x2 m; }; float last(vec3 v[12]) { return v[11].z; }"


@on_compute_targets
@plain_and_optimised
@pytest.mark.parametrize("kind", ["uniform", "readonly buffer"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_reads(gl, name, kind, prepare, target):
    layout, members, offsets = LAYOUTS[name]
    stores = "".join(f"found[{at}] = {expression};" for at, expression in enumerate(offsets))
    source = f"""{SCALAR} {TYPES} layout(binding = 1, {layout}) {kind} B {{ {members} }} b;
    layout(binding = 0) buffer Found {{ float found[]; }};
    void main() {{ int one = int(gl_NumWorkGroups.x); {stores} }}"""
    found = gl.compute(prepare(spirv(source)), target, {0: bytes(4 * len(offsets)), 1: OFFSETS})[0]
    assert struct.unpack(f"<{len(offsets)}f", found) == tuple(offsets.values())


@on_compute_targets
@plain_and_optimised
@pytest.mark.parametrize(
    ("layout", "members", "code", "changed"),
    [
        ("std430", "vec3 v; float s;", "b.v = vec3(-1, -2, -3);", {0: -1, 4: -2, 8: -3}),
        ("std430", "layout(row_major) mat2x3 m;", "b.m[one] = vec3(-1, -2, -3);", {4: -1, 12: -2, 20: -3}),
        ("scalar", "float a; vec3 v;", "b.v[one] = -1;", {8: -1}),
        ("scalar", "P p[2];", "b.p[one] = b.p[0];", {16: 0, 20: 4, 24: 8, 28: 12}),
        ("scalar", "float n; vec3 v[];", "b.n = b.v.length(); b.v[one].z = -1;", {0: 42, 24: -1}),
        ("std140", "float a[10]; float c[10];", "b.a = b.c;", {16 * n: 160 + 16 * n for n in range(10)}),
    ],
    ids=["vec3", "row-major column", "split vector", "struct", "run-time array", "whole array"],
)
def test_writes_touch_only_their_own_bytes(gl, prepare, target, layout, members, code, changed):
    source = f"""{SCALAR} {TYPES} layout(binding = 0, {layout}) buffer B {{ {members} }} b;
    void main() {{ int one = int(gl_NumWorkGroups.x); {code} }}"""
    after = struct.unpack("<128f", gl.compute(prepare(spirv(source)), target, {0: OFFSETS})[0])
    assert {4 * at: value for at, value in enumerate(after) if value != 4 * at} == changed


@on_compute_targets
def test_strides_and_member_orders_that_glsl_cannot_write(gl, target):
    text = kernel(
        """%whole = OpLoad %Odd %odd
        %x = OpCompositeExtract %float %whole 0 1 %y = OpCompositeExtract %float %whole 1 1 0
        %xi = OpConvertFToS %int %x OpStore %at_0 %xi %yi = OpConvertFToS %int %y OpStore %at_1 %yi""",
        annotations="""OpDecorate %floats ArrayStride 48 OpDecorate %Odd Block
        OpMemberDecorate %Odd 0 Offset 128 OpMemberDecorate %Odd 1 Offset 16
        OpMemberDecorate %Odd 1 MatrixStride 32 OpMemberDecorate %Odd 1 ColMajor
        OpDecorate %odd DescriptorSet 0 OpDecorate %odd Binding 1""",
        declarations="""%floats = OpTypeArray %float %int_2 %vec2 = OpTypeVector %float 2
        %mat2 = OpTypeMatrix %vec2 2
        %Odd = OpTypeStruct %floats %mat2 %ptr_odd = OpTypePointer Uniform %Odd
        %odd = OpVariable %ptr_odd Uniform""",
    )
    assert struct.unpack_from("<2i", gl.compute(assembled(text), target, {0: bytes(32), 1: OFFSETS})[0]) == (
        176,
        48,
    )


PUSHED = """struct Light { vec2 at; }; layout(push_constant) uniform Push { float a; float b[2];
    Light light; } push;
layout(binding = 0) buffer Found { vec4 found; };
    void main() { found = vec4(push.a, push.b[1], push.light.at); }"""


def test_push_constants_as_a_uniform_block_keep_their_offsets(gl):
    found = gl.compute(spirv(PUSHED), "essl310", {0: bytes(16), None: OFFSETS}, push_constant_binding=3)[0]
    assert struct.unpack("<4f", found) == (0, 8, 16, 20)


@pytest.mark.parametrize("strip_names", [False, True])
def test_push_constants_as_plain_uniforms_are_set_by_reflection(gl, strip_names):
    source = PUSHED.replace(
        "layout(binding = 0) buffer Found { vec4 found; }", "layout(location = 0) out vec4 found"
    )
    pixels = gl.draw(
        spirv(source, "frag"), "essl300", resources={None: OFFSETS}, options={"strip_names": strip_names}
    )
    assert pixels[0, 0].tolist() == [0, 8, 16, 20]


def test_sets_are_flattened_without_collisions_and_without_moving():
    declarations = """layout(set = 0, binding = 0) buffer A { int x; } a[2];
    layout(set = 0, binding = 1) buffer B { int x; } b; layout(set = 1, binding = 5) buffer C { int x; } c;
    layout(set = 2, binding = 5) buffer D { int x; } d; layout(set = 3, binding = 0) uniform U { int x; }
    u;"""

    def slots(code):
        resources = translated(f"{declarations} void main() {{ {code} }}", "glsl450").reflection.resources
        return {each.name: each.slots[0].binding for each in resources if each.used}

    assert slots("a[1].x = b.x + c.x + d.x + u.x;") == {"a": 0, "b": 2, "c": 5, "d": 3, "u": 0}
    assert slots("d.x = 1;") == {"d": 3}


def test_a_long_array_of_zeros_is_filled_by_a_loop(gl):
    text = kernel(
        """%big = OpVariable %ptr_long Function %zeros ; code
        %i = OpLoad %int %at_0 %element = OpAccessChain %ptr_local %big %i
        %x = OpLoad %int %element OpStore %at_1 %x""",
        declarations="""%count = OpConstant %int 3000 %long = OpTypeArray %int %count
        %ptr_long = OpTypePointer Function %long %zeros = OpConstantNull %long""",
    )
    assert len(shadercc.translate(shadercc.loads(text), "glsl450").code) < 1000
    after = gl.compute(assembled(text), "glsl450", {0: struct.pack("<8i", 2999, *[7] * 7)})[0]
    assert struct.unpack_from("<2i", after) == (2999, 0)
