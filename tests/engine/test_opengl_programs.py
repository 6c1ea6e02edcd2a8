"""The stages and variants of an OpenGL program link by name."""

import json
from pathlib import Path

import pytest

from shadercc.cli import main
from tests.support.builds.projects import Project

pytestmark = pytest.mark.usefixtures("shaderc")

VERTEX = """#version 330
uniform mat4 view;
uniform vec4 tint;
uniform sampler2D heights;
out vec2 uv; out vec3 unread; out vec2 detail;
void main() { uv = tint.xy; detail = tint.zw; unread = tint.xyz; gl_Position = view * texture(heights, uv); }
"""
FRAGMENT = """#version 330
#if FOG
uniform vec3 fog;
uniform sampler2D noise;
#endif
uniform vec4 tint = vec4(1.0);
uniform sampler2D albedo, heights;
in vec2 detail; in vec2 uv; out vec4 colour;
void main() { colour = tint * texture(albedo, uv) * texture(heights, detail); }
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


def build(vertex, fragment, *flags):
    Path("a.vs").write_text(vertex)
    Path("a.fs").write_text(fragment)
    return main(["compile", "a.vs", "a.fs", "--program", "p", "-t", "spirv", "-o", "out", *flags])


def reflections():
    return [json.loads(each.read_text()) for each in sorted(Path("out").rglob("*.json"))]


def test_a_name_has_one_number_in_every_stage_and_variant(capfd):
    assert build(VERTEX, FRAGMENT, "--language", "opengl", "--variant", "FOG=0,1") == 0
    assert "warning" not in capfd.readouterr().err
    varyings, bindings, uniforms = set(), set(), set()
    assert len(reflections()) == 4
    for reflection in reflections():
        passed = reflection["outputs" if reflection["stage"] == "vertex" else "inputs"]
        varyings |= {(each["name"], each["location"]) for each in passed if each["location"] is not None}
        for resource in reflection["resources"]:
            bindings.add((resource["name"], resource["set"], resource["binding"]))
            members = resource["block"]["members"] if resource["block"] else ()
            uniforms |= {(each["name"], each["offset"], *each.get("initial_value", ())) for each in members}
    assert varyings == {("detail", 0), ("unread", 1), ("uv", 2)}
    assert len(bindings) == len({each[0] for each in bindings}) == len({each[1:] for each in bindings})
    assert uniforms == {("view", 0), ("tint", 64, 1, 1, 1, 1), ("fog", 80)}


@pytest.mark.parametrize(
    ("ours", "cause"),
    [
        ("uniform vec3 tint;", "the uniform 'tint' has another type"),
        ("uniform sampler2D tint;", "the uniform 'tint' has another type"),
        ("uniform vec4 tint = vec4(2.0);", "the uniform 'tint' has another initial value"),
    ],
)
def test_a_uniform_that_the_stages_declare_differently_names_both_lines(capfd, ours, cause):
    vertex = VERTEX.replace("vec4 tint;", "vec4 tint = vec4(1.0);")
    assert build(vertex, f"#version 330\n{ours}\nvoid main() {{}}\n", "--language", "opengl") == 1
    assert f"a.fs:2: error: {cause} in the vertex shader a.vs:3" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("ours", "cause"), [("in vec2 missing;", "is not an output of"), ("in vec3 uv;", "is float32x3, but")]
)
def test_an_input_must_have_an_output_of_its_name_and_type(capfd, ours, cause):
    name = ours.split()[-1][:-1]
    fragment = f"#version 330\n{ours}\nvoid main() {{ gl_FragDepth = {name}.x; }}\n"
    assert build(VERTEX, fragment, "--language", "opengl") == 1
    message = capfd.readouterr().err
    assert message.startswith(f"a.fs:2: error: the input '{name}'")
    assert cause in message


def test_a_block_must_have_its_members_in_one_order(capfd):
    vertex = "#version 330\nout Data { vec2 uv; vec2 st; } o;\nvoid main() { o.uv = o.st = vec2(1); }"
    fragment = "#version 330\n\nin Data { vec2 st; vec2 uv; } i;\nvoid main() { gl_FragDepth = i.uv.x; }"
    assert build(vertex, fragment, "--language", "opengl") == 1
    cause = "'Data' has other members, or another order of them, in the vertex shader a.vs:2"
    assert f"a.fs:3: error: {cause}" in capfd.readouterr().err


def test_stages_for_opengl_and_for_vulkan_do_not_mix(capfd):
    assert build("#version 120\nvoid main() {}\n", "#version 450\nvoid main() {}\n") == 1
    assert "so this stage must be too" in capfd.readouterr().err


def test_an_edit_to_one_stage_renumbers_the_other(project):
    project.write("a.vs", VERTEX)
    project.write("a.fs", FRAGMENT)
    project.script('env.ShaderProgram("p", ["a.vs", "a.fs"], language="opengl")', '["wgsl"]')
    project.scons()
    project.write("a.vs", VERTEX.replace("uniform mat4 view;", "uniform mat4 view, model; out float added;"))
    assert any(".fs" in each or "frag" in each for each in project.scons())
    clean = project.copy(project.folder / "clean")
    clean.scons()
    assert clean.outputs() == project.outputs()


def test_a_nan_as_an_initial_value_agrees_with_itself():
    start = "#version 330\nuniform float unset = 0.0 / 0.0;\n"
    vertex = start + "void main() { gl_Position = vec4(unset); }"
    assert build(vertex, start + "void main() { gl_FragDepth = unset; }", "--language", "opengl") == 0
