"""A C host learns from the header alone what it must set, and draws with that on OpenGL."""

import json
import os
import subprocess

import pytest

from shadercc.cli import main
from tests.support.builds.projects import Project
from tests.support.cases import case, cases_in
from tests.support.native import tool
from tests.support.packaging.c_programs import COMPILERS, FLAGS, compiled_and_run

pytestmark = pytest.mark.usefixtures("shaderc")

SOURCES = {
    "vulkan": "vulkan.vert vulkan.frag",
    "opengl": "opengl.vs opengl.fs --language opengl",
    "hlsl": "direct3d.hlsl -e vertex:vs_main -e fragment:ps_main",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path)
    for name, text in cases_in("package/opengl_host").items():
        project.write(name, text)
    monkeypatch.chdir(tmp_path)
    return project


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize("target", ["glsl330", "essl300"])
@pytest.mark.parametrize("language", SOURCES)
def test_a_program_with_only_the_header_draws_on_opengl(project, language, target, request):
    if language == "hlsl":
        request.getfixturevalue("dxc")
    call = (
        f"header {SOURCES[language]} --program quad --variant GREEN=0,1 -t gl={target} --embed -o shaders.h"
    )
    assert main(call.split()) == 0
    folders = [f"-L{each}" for each in os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep) if each]
    tool("gcc", "-std=c99", *FLAGS, "draw.c", "-odraw", *folders, "-l:libEGL.so.1", "-l:libGLESv2.so.2")
    done = subprocess.run(["./draw"], capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr
    # A block moves the triangle to the right half.
    # Red is 200 / 4, green 40 + 80 * 2, blue 3 / 5 and alpha 0.2.
    assert list(done.stdout) == [0, 0, 0, 0] * 2 + [50, 200, 153, 51] * 2


def test_constants_and_tables_say_what_the_reflection_does(project):
    variants = 'Variants({"GREEN": [0, 1, 2]}, filter=lambda v: v["GREEN"] < 2)'
    program = f'env.ShaderProgram("quad", ["vulkan.vert", "vulkan.frag"], variants={variants})'
    targets = '["hlsl50", "wgsl", Target("essl300", name="gl")]'
    project.script(f'env.ShaderHeader("out/shaders.h", {program})', targets)
    project.scons()
    (base,) = json.loads(project.read("out/hlsl50/quad/vulkan.vert.GREEN-1.json"))["host_values"]
    resources = json.loads(project.read("out/wgsl/quad/vulkan.frag.GREEN-1.json"))["resources"]
    second = [slot["binding"] for each in resources for slot in each["slots"] if slot["element"] == 1]
    for compiler in (COMPILERS[0], COMPILERS[-1]):
        facts = compiled_and_run(project, case("package/headers/host_facts.c"), compiler).decode()
        assert facts.split("|") == [
            "TEXCOORD 5 corner",
            f"base_instance vertex -1 {base['binding']} 0",
            f"{base['binding']} 0",
            "{} {}".format(*second),
            "2 1",
            "red_nearest draw.gains shadercc_base_instance",
            "3 5",
            "1 1",
        ]


def test_what_the_host_sets_takes_no_name_from_a_declaration(project):
    inputs = "layout(location = 0) in vec4 a; layout(location = 7) in vec4 a_components;"
    project.write("p.vert", f"#version 450\n{inputs}\nvoid main() {{ gl_Position = a + a_components; }}")
    assert main(["header", "p.vert", "--program", "p", "-twgsl", "-oshaders.h"]) == 0
    lines = project.read("shaders.h").splitlines()
    assert {"#define P_ATTRIBUTE_A_COMPONENTS 7", "#define P_ATTRIBUTE_A_COMPONENTS_1 4"} <= set(lines)


def test_an_edit_to_a_body_that_asks_nothing_new_of_the_host_changes_nothing(project):
    call = f"header {SOURCES['vulkan']} --program quad -t essl300 -t hlsl50 -o shaders.h".split()
    assert main(call) == 0
    before = project.read("shaders.h")
    project.write("vulkan.frag", project.read("vulkan.frag").replace("0.5", "blue"))
    assert (main(call), project.read("shaders.h")) == (0, before)
