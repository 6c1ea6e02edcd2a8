"""Generated C headers, built by real scons and compiled by gcc and clang."""

import struct

import pytest

from tests.support.builds.projects import Project
from tests.support.cases import case
from tests.support.native import spirv, tool
from tests.support.packaging.c_programs import COMPILERS, compiled_and_run
from tests.support.shaders import kernel

pytestmark = pytest.mark.usefixtures("shaderc")


BLOCK = case("package/headers/fill.comp")
FILLER = case("package/headers/fill.c")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.mark.parametrize("layout", ["std140", "std430", "scalar"])
def test_a_shader_reads_back_what_c_wrote(gl, project, layout):
    project.write("fill.comp", BLOCK.replace("LAYOUT", layout))
    project.script('env.ShaderHeader("out/shaders.h", env.ShaderProgram("fill", "fill.comp"))')
    project.scons()
    data = compiled_and_run(project, FILLER.replace("VALUE", ".value" * (layout == "std140")))
    results = gl.compute(spirv(BLOCK.replace("LAYOUT", layout)), "glsl450", {0: bytes(40), 1: data})[0]
    assert struct.unpack("<10f", results) == tuple(range(1, 11))


VERTEX = """#version 450
layout(binding = 0) uniform Camera { mat4 view; } camera; layout(push_constant) uniform Draw { vec3 shift; };
layout(location = 3) in vec3 position;
void main() { gl_Position = camera.view * vec4(position + shift, 1); }"""
FRAGMENT = case("package/headers/pbr.frag")
PROGRAM = (
    'pbr = env.ShaderProgram("pbr", ["p.vert", "p.frag"], variants=Variants({"LIGHTS": [1, 4], '
    '"FOG": [0, -1]}))\n'
)
TARGETS = '["spirv", "wgsl", Target("hlsl60", name="d3d12", bindings="sdl3")]'


@pytest.fixture
def pbr(project):
    project.write("p.vert", VERTEX)
    project.write("p.frag", FRAGMENT)
    return project


@pytest.mark.parametrize("compiler", COMPILERS, ids=" ".join)
def test_constants_own_types_and_embedded_code(pbr, compiler):
    pbr.write("out/math.h.in", "typedef struct Vec3 { float x, y, z; } Vec3;\n")
    call = (
        'env.ShaderHeader("out/shaders.h", pbr, prefix="my", types={"vec3": "Vec3"}, '
        'includes="math.h.in", embed=True)'
    )
    pbr.script(PROGRAM + call, TARGETS)
    pbr.scons()
    source = case("package/headers/use_pbr.c")
    *numbers, text, binary = compiled_and_run(pbr, source, compiler).split(b"|", 6)
    assert numbers == [b"6 16 64", b"3 6 1 102", b"3 2", b"pbr LIGHTS=4,FOG=-1,", b"main"]
    outputs = pbr.outputs()
    assert text == outputs["out/wgsl/pbr/p.frag.FOG--1+LIGHTS-4.wgsl"]
    assert binary == outputs["out/spirv/pbr/p.vert.FOG-0+LIGHTS-1.spv"]


def test_a_type_of_the_wrong_size_does_not_compile(pbr):
    pbr.write("out/math.h.in", "typedef struct Vec3 { float x, y, z, w; } Vec3;\n")
    pbr.script(
        PROGRAM + 'env.ShaderHeader("out/shaders.h", pbr, types={"vec3": "Vec3"}, includes="math.h.in")'
    )
    pbr.scons()
    with pytest.raises(AssertionError, match="shadercc_assertion"):
        compiled_and_run(pbr, '#include "shaders.h"\nint main(void) { return 0; }\n')


def test_it_is_built_before_its_users_and_a_body_edit_recompiles_none(pbr):
    tool("gcc", "--version")
    pbr.write("game.c", '#include "shaders.h"\nint main(void) { return PBR_WGSL_ALBEDO_BINDING != 2; }\n')
    calls = (
        'env.ShaderHeader("out/shaders.h", pbr)\nEnvironment(CPPPATH=["out"]).Program("out/game", "game.c")'
    )
    pbr.script(PROGRAM + calls, TARGETS)
    assert {"out/game", "out/shaders.h"} < set(pbr.scons("-j2", "out/game"))
    pbr.write("p.frag", FRAGMENT.partition("void main")[0] + "void main() { color = vec4(TAPS); }")
    assert {name.split("/")[1] for name in pbr.scons()} == {"spirv", "wgsl", "d3d12"}
    pbr.write("p.frag", FRAGMENT.replace("float fade;", "float fade; int more;"))
    assert "out/shaders.h" in pbr.scons()


@pytest.mark.parametrize("compiler", COMPILERS, ids=" ".join)
def test_odd_names_become_valid_c(project, compiler):
    names = [
        "class",
        'a\\"b',
        "x\n#error no",
        "*/ int",
        "1st",
        "pad",
        "??/",
        "größe",
        "",
        "NULL",
        "int32_t",
        "a b",
        "a_b",
    ]
    members = "".join(
        f'OpMemberName %Odd {at} "{name}" OpMemberDecorate %Odd {at} Offset {8 * at}\n'
        for at, name in enumerate(names)
    )
    annotations = f"""OpName %Odd "struct */" OpName %odd "\\";
    while" OpName %n "/* const" OpDecorate %n SpecId 1 {members}
    OpDecorate %Odd Block OpDecorate %odd DescriptorSet 0 OpDecorate %odd Binding 1"""
    declarations = f"""%Odd = OpTypeStruct {"%int " * len(names)} %ptr_odd = OpTypePointer Uniform %Odd
    %odd = OpVariable %ptr_odd Uniform %n = OpSpecConstant %int 1"""
    text = kernel("", declarations, annotations).replace('"main"', '"m\\"a*/\n??/"')
    project.write('9 "odd" ??.spvasm', text)
    project.script(
        'env.ShaderHeader("out/shaders.h", env.Shader(Glob("*.spvasm"), targets="spirv"), embed=True)'
    )
    project.scons()
    source = case("package/headers/odd_names.c")
    assert compiled_and_run(project, source, compiler) == b'19 "odd" ??.spvasmm"a*/\n??/'


def test_a_member_in_the_padding_of_the_one_before(project):
    """This is how DXC lays out a cbuffer."""
    annotations = """OpName %C "C" OpMemberName %C 1 "after" OpDecorate %pair ArrayStride 16
    OpDecorate %C Block
    OpMemberDecorate %C 0 Offset 0 OpMemberDecorate %C 1 Offset 20
    OpDecorate %c DescriptorSet 0 OpDecorate %c Binding 1"""
    declarations = """%pair = OpTypeArray %float %int_2 %C = OpTypeStruct %pair %float
    %ptr_c = OpTypePointer Uniform %C %c = OpVariable %ptr_c Uniform"""
    project.write("a.spvasm", kernel("", declarations, annotations))
    project.script('env.ShaderHeader("out/shaders.h", env.ShaderProgram("a", "a.spvasm"))')
    project.scons()
    source = """#include <stdio.h>
    #include "shaders.h"
    int main(void) { return printf("%d", (int)offsetof(a_C, after)) < 0; }
    """
    assert compiled_and_run(project, source) == b"20"


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ('prefix="a b"', "cannot start a name"),
        ('types={"vec": "V"}', "did you mean 'vec"),
        ('types={"vec3": "V; int"}', "cannot name a type"),
        ('types={"vec3": "A", "float3": "B"}', "is given two types"),
        ("embedd=True", "did you mean 'embed'"),
    ],
)
def test_a_wrong_call_is_named(pbr, argument, message):
    pbr.script(PROGRAM + f'env.ShaderHeader("out/shaders.h", pbr, {argument})')
    pbr.scons(status=2)
    assert message in pbr.output
