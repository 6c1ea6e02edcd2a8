"""C headers of HLSL sources: Direct3D's offsets and strides, under names that follow the source."""

import struct

import pytest

from tests.support.builds.projects import Project
from tests.support.cases import case
from tests.support.packaging.c_programs import COMPILERS, compiled_and_run

KERNEL = case("package/hlsl_headers/layouts.cs.hlsl")
# Each value as HLSL reads it and as C writes it, and the byte at which Direct3D's rules put it.
VALUES = {
    "Globals": [("gain", "gain", 0), ("tint.z", "tint[2]", 12), ("flag", "flag", 16)],
    "Frame": [
        ("direction.x", "direction[0]", 4),
        ("weights[1]", "weights[1].value", 32),
        ("weights[2]", "weights_last", 48),
        ("after_array", "after_array", 52),
        ("turn[2][1]", "turn[1][2]", 88),
        ("turn[1][2]", "turn_last[1]", 100),
        ("after_matrix", "after_matrix", 108),
        ("inner.a.z", "inner.a[2]", 120),
        ("after_struct", "after_struct", 124),
        ("inners[0].a.y", "inners[0].value.a[1]", 132),
        ("inners[1].a.z", "inners_last.a[2]", 152),
        ("after_structs", "after_structs", 156),
        ("grid[0][1].y", "grid[0][1].value[1]", 180),
        ("grid[1][0].y", "grid_last[0].value[1]", 196),
        ("grid[1][1].y", "grid_last_last[1]", 212),
        ("after_grid.y", "after_grid[1]", 220),
        ("turns[0][0][1]", "turns[0][1][0]", 240),
        ("turns[1][1][1]", "turns_last_last[1]", 276),
        ("after_matrices", "after_matrices", 280),
        ("listed.list[1].y", "listed_list_last[1]", 308),
        ("after_listed", "after_listed", 312),
        ("one[0]", "one", 320),
        ("after_one", "after_one", 324),
    ],
    "camera": [("camera.view[1][2]", "view[2][1]", 36), ("camera.rows[1][2]", "rows[1][2]", 88)],
    "items_element": [
        ("items[0].on", "on", 12),
        ("items[0].m[2][1]", "m[1][2]", 36),
        ("items[0].inner[1].a.x", "inner[1].a[0]", 52),
        ("items[0].last", "last", 64),
    ],
}
SIZES = {"Globals": 32, "Frame": 336, "camera": 112, "items_element": 68}
BOOLS = ("flag", "after_one", "on")
BODY = "".join(f"results[{at}] = {each[0]};" for at, each in enumerate(e for v in VALUES.values() for e in v))


def build(folder, front_end, files, call):
    project = Project(folder)
    for name, text in files.items():
        project.write(name, text)
    project.script(
        f'env["SHADERFRONTENDS"] = {{"hlsl": "{front_end}"}}\n{call}', '["spirv", "hlsl60", "wgsl"]'
    )
    project.scons()
    return project


def run(project, statements, compiler=COMPILERS[0]):
    start = '#include <stdio.h>\n#include <string.h>\n#include "shaders.h"\n'
    return compiled_and_run(project, f"{start}int main(void) {{\n{statements}\nreturn 0; }}", compiler)


def numbers(project, *expressions):
    return list(map(int, run(project, "".join(f'printf("%d ", (int)({e}));' for e in expressions)).split()))


@pytest.fixture(scope="module")
def built(hlsl_front_end, tmp_path_factory):
    files = {"k.cs.hlsl": KERNEL.replace("BODY", BODY + "found.Append(inner);")}
    call = 'env.ShaderHeader("out/shaders.h", env.ShaderProgram("k", "k.cs.hlsl"))'
    return build(tmp_path_factory.mktemp("header"), hlsl_front_end, files, call)


@pytest.mark.parametrize("compiler", COMPILERS, ids=" ".join)
def test_c_writes_each_value_where_direct3d_reads_it(built, compiler):
    statements, expected = "", b""
    for name, values in VALUES.items():
        data, stores = bytearray(SIZES[name]), ""
        for number, (_, member, offset) in enumerate(values, 1):
            struct.pack_into("<I" if member in BOOLS else "<f", data, offset, number)
            stores += f"s.{member} = {number};"
        statements += (
            f"{{ k_{name} s; memset(&s, 0, sizeof s); {stores} fwrite(&s, sizeof s, 1, stdout); }}\n"
        )
        expected += data
    assert run(built, statements, compiler) == expected


def test_the_shader_reads_back_what_c_wrote(built, gl):
    buffers, number = {600: bytes(256), 601: bytes(64), 801: bytes(4)}, 0
    expected = []
    for (name, values), binding in zip(VALUES.items(), (0, 1, 2, 200), strict=True):
        stored = {member: 1 if member in BOOLS else (number := number + 1) for _, member, _ in values}
        stores = "".join(f"s.{member} = {value};" for member, value in stored.items())
        expected += stored.values()
        buffers[binding] = run(
            built, f"k_{name} s; memset(&s, 0, sizeof s); {stores} fwrite(&s, sizeof s, 1, stdout);"
        )
    results = gl.compute(
        built.outputs()["out/spirv/k/k.cs.hlsl.spv"], "glsl450", buffers, bindings="compact"
    )[600]
    assert list(struct.unpack_from(f"<{len(expected)}f", results)) == expected


def test_elements_are_as_large_as_their_strides(built):
    types = ("k_Item", "k_Inner", "k_found_element", "k_points_element", "k_results_element", "k_Camera")
    assert numbers(built, *(f"sizeof({each})" for each in types)) == [68, 12, 12, 12, 4, 112]
    assert "StructuredBuffer" not in built.read("out/shaders.h")


def test_constants_tell_the_classes_of_register_apart(built):
    names = ("GLOBALS", "ITEMS", "NEAREST", "RESULTS", "CAMERA")
    assert bytes(numbers(built, *(f"K_{each}_REGISTER_CLASS" for each in names))) == b"btsub"
    for pattern, expected in {
        "K_{}_REGISTER": [0, 0, 0, 0, 2],
        "K_{}_SPACE": [0, 0, 0, 0, 1],
        "K_HLSL60_{}_BINDING": [0, 0, 0, 0, 2],
        "K_SPIRV_{}_BINDING": [0, 200, 400, 600, 2],
        "K_WGSL_{}_BINDING": [0, 200, 400, 600, 2],
    }.items():
        assert numbers(built, *map(pattern.format, names)) == expected


def test_a_counter_has_a_slot_where_it_is_a_buffer(built):
    assert numbers(built, "K_SPIRV_FOUND_COUNTER_BINDING", "K_WGSL_FOUND_COUNTER_BINDING") == [801, 801]
    assert "K_HLSL60_FOUND_COUNTER" not in built.read("out/shaders.h")


def test_own_types_have_hlsl_names_and_matrices_are_columns(tmp_path, hlsl_front_end):
    files = {
        "k.cs.hlsl": """cbuffer C { float4x3 bones; row_major float4x3 rows; float3 eye; };
        RWStructuredBuffer<float> r; [numthreads(1, 1, 1)] void main() { r[0] = eye.x; }""",
        "out/math.h.in": "typedef struct { float x, y, z; } Float3;\n"
        "typedef struct { float m[12]; } Float4x3;\n",
    }
    call = (
        'env.ShaderHeader("out/shaders.h", env.ShaderProgram("k", "k.cs.hlsl"), includes="math.h.in", '
        'types={"float3": "Float3", "float4x3": "Float4x3"})'
    )
    project = build(tmp_path, hlsl_front_end, files, call)
    members = ("bones.m[11]", "rows[3][2]", "eye.z")
    assert numbers(project, *(f"offsetof(k_C, {each})" for each in members)) == [44, 104, 120]


def test_names_that_would_collide_stay_apart(tmp_path, hlsl_front_end):
    files = {"k.cs.hlsl": case("package/hlsl_headers/colliding_names.cs.hlsl")}
    call = 'env.ShaderHeader("out/shaders.h", env.ShaderProgram("k", "k.cs.hlsl"))'
    expected = {
        "K_LOOSE_GLOBALS_REGISTER": 0,
        "K_GLOBALS_REGISTER": 1,
        "offsetof(k_loose_Globals, loose)": 0,
        "offsetof(k_Globals, w_last)": 20,
        "offsetof(k_Globals, w_last_1)": 16,
        "offsetof(k_Counter, step)": 0,
        "offsetof(k_sun, at)": 16,
        "offsetof(k_lamps_element, at)": 8,
        "sizeof(k_Light)": 20,
    }
    assert numbers(build(tmp_path, hlsl_front_end, files, call), *expected) == list(expected.values())


def test_stages_that_differ_are_named(tmp_path, hlsl_front_end):
    files = {
        "a.vs.hlsl": "cbuffer P : register(b0) { float4 at; }; float4 main() : SV_Position { return at; }",
        "a.ps.hlsl": "cbuffer P : register(b1) { float a[2]; }; float4 main() : SV_Target { return a[1]; }",
    }
    call = 'env.ShaderHeader("out/shaders.h", env.ShaderProgram("a", ["a.vs.hlsl", "a.ps.hlsl"]))'
    names = ("A_P_REGISTER_VERTEX", "A_P_REGISTER_FRAGMENT", "sizeof(a_P_vertex)", "sizeof(a_P_fragment)")
    assert numbers(build(tmp_path, hlsl_front_end, files, call), *names) == [0, 1, 16, 32]
