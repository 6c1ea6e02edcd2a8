"""An error between two stages names the line of each declaration."""

from pathlib import Path

import pytest

from shadercc.cli import main
from tests.support.builds.projects import Project
from tests.support.cases import case

pytestmark = pytest.mark.usefixtures("shaderc")

FRAGMENT = "#version 450\nlayout(location = 0) in vec2 uv;\nvoid main() { gl_FragDepth = uv.x; }\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


def assert_names_marked_lines(capfd, text, file, *flags):
    Path(file).write_text(text)
    written, read = (text.count("\n", 0, text.index(f"// {each}")) + 1 for each in ("written", "read"))
    assert main(["compile", file, "--program", "p", "-t", "spirv", "-o", "out", *flags]) == 1
    message = capfd.readouterr().err
    assert message.startswith(f"{file}:{read}: error: "), message
    assert f"the vertex shader {file}:{written} " in message.replace(",", " "), message


@pytest.mark.parametrize("name", ["one_file.glsl", "block.glsl", "resource.glsl"])
def test_glsl(capfd, name):
    flags = ["--stages", "vertex,fragment", "--variant", "WIDE=0,1"]
    assert_names_marked_lines(capfd, case(f"engine/mismatch_lines/{name}"), name, *flags)


@pytest.mark.usefixtures("slang")
@pytest.mark.parametrize("file", ["a.hlsl", "a.slang"])
@pytest.mark.parametrize("name", ["structs.hlsl", "parameters.hlsl"])
def test_hlsl_and_slang(capfd, name, file):
    flags = ["-e", "vertex:vs", "-e", "fragment:ps"]
    assert_names_marked_lines(capfd, case(f"engine/mismatch_lines/{name}"), file, *flags)


def test_a_declaration_in_an_include_is_found_where_it_is_now(project):
    project.write("a.vert", '#version 450\n#include "out.h"\nvoid main() { uv = 1; }\n')
    project.write("a.frag", FRAGMENT)
    project.script('env.ShaderProgram("p", ["a.vert", "a.frag"])')
    for line in (1, 3):
        project.write("include/out.h", "\n" * (line - 1) + "layout(location = 0) out float uv;\n")
        project.scons(status=2)
        assert "a.frag:2: error: " in project.output
        assert f"the vertex shader include/out.h:{line} writes" in project.output


def test_no_line_is_guessed(project, capfd):
    declarations = "#if A + 1 == 2\nout ivec2 uv;\n#else\nout uvec2 uv;\n#endif".replace(
        "out", "layout(location = 0) out"
    )
    project.write("a.vert", f"#version 450\n{declarations}\nvoid main() {{ uv.x = 1; }}\n")
    project.write("a.frag", FRAGMENT)
    assert main(["compile", "a.vert", "a.frag", "--program", "p", "-t", "spirv", "-o", "out"]) == 1
    assert "the vertex shader a.vert writes" in capfd.readouterr().err
