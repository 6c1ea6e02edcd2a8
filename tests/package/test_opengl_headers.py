"""Headers and packs of OpenGL sources, with the initial values of their loose uniforms."""

import json
import math
import struct

import pytest

import shadercc
from shadercc.cli import main
from tests.support.builds.projects import ROOT, Project
from tests.support.cases import case, cases_in
from tests.support.packaging.c_programs import COMPILERS, compiled_and_run

TARGETS = ["spirv", "vkglsl", "glsl330", "glsl460", "essl300", "essl320", "hlsl50", "hlsl60", "msl30", "wgsl"]
SCRIPT = """
env["SHADERLANGUAGE"] = "opengl"
values = env.ShaderProgram("values", ["values.vs", "values.fs"], variants=Variants({"LEVEL": [1, 2]}),
    targets=["spirv", "glsl410"])
lit = env.ShaderProgram("lit", ["lit.vs", "lit.fs"])
env.ShaderHeader("out/shaders.h", values, types={"vec3": "Vec3"}, includes=["vec3.h"])
env.ShaderHeader("out/lit.h", lit, embed=True)
env.ShaderPack("out/all.pack", [values, lit])
"""
# In C++ it has a constructor, as the types of many libraries do.
VEC3 = """
#ifdef __cplusplus
struct Vec3 { float x, y, z; Vec3() : x(7), y(7), z(7) {} };
#else
typedef struct Vec3 { float x, y, z; } Vec3;
#endif
"""


@pytest.fixture(scope="module")
def project(shaderc, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("opengl"))
    for name, text in cases_in("package/opengl").items():
        project.write(name, text)
    project.write("out/vec3.h", VEC3)
    project.script(SCRIPT, repr(TARGETS))
    project.scons()
    return project


def loose_uniforms(reflection):
    (block,) = (each["block"] for each in reflection["resources"] if each["name"] == "uniforms")
    return {each["name"]: each for each in block["members"]}


def initial_values(reflection):
    members = loose_uniforms(reflection)
    return {name: each["initial_value"] for name, each in members.items() if "initial_value" in each}


@pytest.mark.parametrize("compiler", COMPILERS, ids=" ".join)
def test_a_host_starts_its_block_from_the_initial_values(project, compiler):
    data = compiled_and_run(project, case("package/opengl/values.c"), compiler)
    pack = shadercc.Pack(project.folder / "out/all.pack")
    members = loose_uniforms(pack.find("values", "fragment", {}, "spirv").reflection)
    # By std140, written out here so that the padding is checked too.
    layouts = {
        "turn": "3f4x" * 3,
        "level": "i",
        "steps": "3f",
        "flags": "3I",
        "lamps": ("I12x3f4x" + "2f8x" * 2 + "f12x" * 2) * 2,
        "extremes": "4f",
        "far": "3d",
        "wide": "3d8x" * 2,
        "mask": "I",
        "least": "2i",
    }
    expected = bytearray(len(data))
    for name, layout in layouts.items():
        values = (float(each) if isinstance(each, str) else each for each in members[name]["initial_value"])
        struct.pack_into(f"<{layout}", expected, members[name]["offset"], *values)
    assert data == expected


def test_every_target_has_its_slots_and_the_one_struct(project):
    pack, checks = shadercc.Pack(project.folder / "out/all.pack"), []
    names = {"uniforms": "UNIFORMS", "material.diffuse": "MATERIAL_DIFFUSE", "lamps[].cookie": "LAMPS_COOKIE"}
    for target in TARGETS:
        shader = pack.find("lit", "fragment", {}, target)
        assert initial_values(shader.reflection) == {"tiling": [2, 3], "lit": [True]}
        checks.append(f"lit_{target}_fragment[0].size == {len(shader.code)}")
        for each in shader.reflection["resources"]:
            if each["slots"][0]["kind"] != "uniforms":
                checks.append(
                    f"LIT_{target.upper()}_{names[each['name']]}_BINDING == {each['slots'][0]['binding']}"
                )
    checks += ["block.tiling[1] == 3 && block.lit == 1", "block.material.gloss + block.lamps[1].tint[2] == 0"]
    body = "".join(f"assert({each});\n" for each in checks)
    start = "lit_Uniforms block = lit_Uniforms_initial();"
    assert len(checks) == 2 + len(TARGETS) + 3 * len(TARGETS) - 4  # OpenGL's loose uniforms have no binding
    compiled_and_run(project, f'#include <assert.h>\n#include "lit.h"\nint main(void) {{ {start}\n{body}}}')


def test_the_values_survive_every_way_to_the_reflection(project, capfd, monkeypatch):
    jsonschema = pytest.importorskip("jsonschema")
    monkeypatch.chdir(project.folder)
    result = shadercc.translate(shadercc.load("values.fs", language="opengl"), "spirv")
    (block,) = (each.block for each in result.reflection.resources)
    own = {each.name: list(each.initial_value) for each in block.members}
    assert own["extremes"] == ["inf", "-inf", "nan", 0] and math.copysign(1, own["extremes"][3]) == -1
    assert own["flags"] == [True, False, True] and own["far"] == [0.1, -1e300, 3]

    assert main(["reflect", "values.fs", "--language", "opengl"]) == 0
    assert initial_values(json.loads(capfd.readouterr().out)) == own

    assert main(["pack", "create", "out/all.pack", "-o", "merged.pack"]) == 0
    assert main(["pack", "extract", "merged.pack", "-o", "extracted"]) == 0
    for reflection in (
        json.loads(project.read("out/spirv/values/values.fs.LEVEL-2.json")),
        json.loads(project.read("extracted/spirv/values/fragment.LEVEL-2.json")),
        shadercc.Pack("merged.pack").find("values", "fragment", {"LEVEL": 2}, "glsl410").reflection,
    ):
        assert initial_values(reflection).items() >= {**own, "level": [2]}.items()
        jsonschema.validate(reflection, json.loads((ROOT / "docs/reflection.schema.json").read_text()))


def test_a_block_called_uniforms_stays_apart_from_the_loose_ones(shaderc, tmp_path):
    project = Project(tmp_path)
    project.write("a.vs", "#version 330\nuniform Uniforms { vec4 at; };\nvoid main() { gl_Position = at; }")
    project.write("a.fs", "#version 330\nuniform float depth = 0.5;\nvoid main() { gl_FragDepth = depth; }")
    project.script('env.ShaderHeader("out/a.h", env.ShaderProgram("a", ["a.vs", "a.fs"], language="opengl"))')
    project.scons()
    values = "A_SPIRV_LOOSE_UNIFORMS_BINDING, A_SPIRV_UNIFORMS_BINDING, a_loose_Uniforms_initial().depth"
    body = f'printf("%d %d %g %d", {values}, (int)sizeof(a_Uniforms));'
    assert (
        compiled_and_run(project, f'#include <stdio.h>\n#include "a.h"\nint main(void) {{ {body} }}')
        == b"0 1 0.5 16"
    )
