"""`shadercc header`, and what it shares with `pack create`: folders, packs as inputs, and depfiles."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from tests.support.builds.projects import ROOT
from tests.support.builds.shader_projects import NATIVE, on_posix, project_with_one_shader, shader
from tests.support.cases import case
from tests.support.packaging.c_programs import compiled_and_run
from tests.support.packaging.packs import item, packed
from tests.support.shaders import kernel

pytestmark = pytest.mark.usefixtures("shaderc")

NATIVE_OPTION = f"--option=native={[sys.executable, 'native.py', '{source}', '{output}', 'native:']}"
PROGRAM = ["p.frag", "--program", "pbr", "--variant", "LIGHTS=4,1", "--variant", "FOG=0,-1"]
TARGETS = ["-t", "spirv", "-t", "mobile=essl310"]
SCRIPT = """pbr = env.ShaderProgram("pbr", "p.frag", variants=Variants({"LIGHTS": [4, 1], "FOG": [0, -1]}))
env.ShaderHeader("out/plain.h", pbr)
env.ShaderHeader("out/all.h", [pbr, env.Shader(Glob("fx/*"))], targets="mobile",
    prefix="my", types={"float3": "glm::vec3"}, includes=["<glm/glm.hpp>", "own.h"], embed=True)
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = project_with_one_shader(tmp_path, monkeypatch)
    project.write("fx/b.comp", shader(2))
    project.write("native.py", NATIVE)
    return project


def test_a_header_has_the_builders_bytes(project):
    project.write("p.frag", case("package/headers/pbr.frag"))
    project.script(SCRIPT)
    project.scons()
    assert main(["header", *PROGRAM, *TARGETS, "-o", "plain.h"]) == 0
    assert main(["pack", "create", *PROGRAM, *TARGETS, "-o", "pbr.pack"]) == 0
    options = ["--prefix=my", "--type=float3=glm::vec3", "--include=<glm/glm.hpp>", "--include=own.h"]
    inputs = ["fx", "pbr.pack", "-tmobile=essl310", "--keep-target=mobile"]
    assert main(["header", *inputs, *options, "--embed", "-o", "all.h"]) == 0
    for name in ("plain.h", "all.h"):
        assert Path(name).read_bytes() == Path("out", name).read_bytes()


def test_only_a_header_that_embeds_runs_the_native_step(project, capfd):
    project.write("a.comp", shader(666))
    call = ["header", "a.comp", "-twgsl", NATIVE_OPTION, "-oa.h"]
    assert (main(call), main([*call, "--embed"])) == (0, 1)
    assert "that number is not allowed" in capfd.readouterr().err
    assert "SHADERCC_CODE" not in project.read("a.h")


def test_one_output_with_a_native_step_is_the_file_that_is_named(project):
    call = ["compile", "a.comp", "-thlsl60", NATIVE_OPTION]
    assert (main([*call, "-o", "x.dxil", "--depfile=d"]), main([*call, "-o", "out/"])) == (0, 0)
    assert project.read("x.dxil") == "native:" + project.read("out/hlsl60/a.comp.hlsl")
    assert project.read("d").startswith("x.dxil: a.comp native.py\n")


def test_names_count_from_the_root(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call = ["project/fx", "project/a.comp", "-twgsl", "--root", str(project.folder / "fx")]
    assert (main(["pack", "create", *call, "-oa.pack"]), main(["compile", *call, "-oout"])) == (0, 0)
    assert shadercc.Pack("a.pack").names == ("../a.comp", "b.comp")
    assert Path("out/wgsl/__/a.comp.wgsl").exists() and Path("out/wgsl/b.comp.wgsl").exists()


@on_posix
@pytest.mark.parametrize(("tool", "flags"), [("make", ""), ("ninja", "--restat")])
def test_a_depfile_notices_shaders_that_come_and_go_in_a_folder(project, tool, flags):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    command = f"'{sys.executable}' -m shadercc pack create fx -twgsl -oa.pack --depfile=d {flags}"
    project.write("Makefile", f"a.pack:\n\t{command}\n-include d\n")
    project.write(
        "build.ninja", f"rule r\n command = {command}\n depfile = d\n restat = 1\nbuild a.pack: r\n"
    )
    project.write("fx/deep/notes.txt", "")

    def has_run():
        environment = {**os.environ, "PYTHONPATH": str(ROOT)}
        return b"-twgsl" in subprocess.run([tool], env=environment, capture_output=True, check=True).stdout

    assert (has_run(), has_run()) == (True, False)
    project.write("fx/deep/c.comp", shader(3))
    assert (has_run(), has_run(), len(shadercc.Pack("a.pack"))) == (True, False, 2)
    shutil.rmtree("fx/deep")
    assert (has_run(), has_run(), len(shadercc.Pack("a.pack"))) == (True, False, 1)


def test_odd_names_stay_text_in_opengls_tables(project):
    names = 'OpName %Odd "*/ \\"??/" OpName %odd "a\\\\\n#error"'
    annotations = f"{names} OpDecorate %Odd Block OpMemberDecorate %Odd 0 Offset 0"
    declarations = "%Odd = OpTypeStruct %int %ptr = OpTypePointer Uniform %Odd %odd = OpVariable %ptr Uniform"
    project.write(
        "k.spvasm",
        kernel(
            "%at = OpAccessChain %ptr_in %odd %int_0 %n = OpLoad %int %at OpStore %at_0 %n",
            f"{declarations} %ptr_in = OpTypePointer Uniform %int",
            f"{annotations} OpDecorate %odd DescriptorSet 0 OpDecorate %odd Binding 1",
        ),
    )
    assert main(["header", "k.spvasm", "--program=k", "-tgl=essl310", "-oout/k.h"]) == 0
    body = "return fputs(k_gl_interface(0)->slots[1].resource, stdout) < 0;"
    source = f'#include <stdio.h>\n#include "k.h"\nint main(void) {{ {body} }}'
    assert compiled_and_run(project, source) == b"a\\\n#error"


@pytest.mark.parametrize(
    ("call", "status", "message"),
    [
        ("a.comp -twgsl --type vec3", 2, "lacks your own type"),
        ("a.comp -twgsl --type vec3=A --type vec3=B", 2, "two types"),
        ("a.comp -twgsl --prefix 1", 2, "cannot start a name"),
        ("a.comp -twgsl --keep-target wgsl", 2, "for sources, use -t"),
        ("a.comp -twgsl --stamp s", 2, "--stamp needs --depfile"),
        ("a.comp -twgsl --depfile d --stamp a.comp", 2, "would overwrite"),
        ("a.comp -twgsl --root nowhere", 2, "is not a folder"),
        ("a.comp -twgsl -o a.comp", 2, "would overwrite"),
        ("a.comp -twgsl -o fx", 2, "fx is a folder"),
        ("a.comp -twgsl -o - --depfile d", 2, "--depfile needs"),
        ("fx", 2, "needs a target"),
        ("empty -twgsl", 2, "no file in empty"),
        ("odd.pack --keep-target nonesuch", 2, "no pack here has the target 'nonesuch'"),
        ("odd.pack", 1, "odd.pack: error: the reflection does not follow its schema"),
    ],
)
def test_a_wrong_call_is_named(project, capfd, call, status, message):
    Path("empty").mkdir()
    Path("odd.pack").write_bytes(
        packed([item("a")._replace(reflection=json.dumps({"stage": "vertex"}).encode())])
    )
    assert main(["header", "-o", "a.h", *call.split()]) == status
    assert message in capfd.readouterr().err and not Path("a.h").exists()
