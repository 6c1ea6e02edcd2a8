"""Sources as engines keep them: short suffixes, several stages in one file, and no #version."""

import json
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from tests.support.builds.projects import Project
from tests.support.cases import case

pytestmark = pytest.mark.usefixtures("shaderc")

SECTIONS, MACROS = case("frontends/stages/sections.glsl"), case("frontends/stages/macros.glsl")
EMPTY = "#version 450\nvoid main() {}\n"
COLOR = "layout(location = 0) out highp vec4 color;\nvoid main() { color = vec4(__VERSION__); }\n"
each_way = pytest.mark.parametrize("text", [SECTIONS, MACROS], ids=["sections", "macros"])


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


def code(text, file="a.glsl", **settings):
    return shadercc.translate(shadercc.loads(text, file=file, **settings), "wgsl").code


def refusal(*arguments, **settings):
    with pytest.raises(shadercc.ShaderError) as raised:
        code(*arguments, **settings)
    return raised.value


def assert_stages(vertex, fragment):
    assert [each in vertex for each in ("@vertex", "0.625", "0.125", "0.375")] == [True, True, True, False]
    assert [each in fragment for each in ("@fragment", "0.625", "0.375", "0.125")] == [
        True,
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("suffix", "stage", "layout"),
    [
        ("vs", "vertex", ""),
        ("VSH", "vertex", ""),
        ("fs", "fragment", ""),
        ("fsh.glsl", "fragment", ""),
        ("cs", "compute", ""),
        ("gs", "geometry", "layout(points) in; layout(points, max_vertices = 1) out;"),
        ("tcs", "tessellation_control", "layout(vertices = 3) out;"),
        ("tes", "tessellation_evaluation", "layout(triangles) in;"),
    ],
)
def test_a_short_suffix_gives_the_stage_and_the_language(suffix, stage, layout):
    module = shadercc.loads(f"{layout}\nvoid main() {{}}", file=f"a.{suffix}", glsl_version=450)
    assert shadercc.translate(module, "spirv").reflection.stage == stage


def test_a_folder_may_hold_c_sharp_and_f_sharp(project):
    project.write("src/blur.cs", f"/*\nusing a box filter\n*/\n{EMPTY}")
    project.write("src/sky.fs", EMPTY)
    project.write("src/Game.cs", f'\ufeffusing System;\nclass Game {{ string s = @"\n{EMPTY}"; }}')
    project.write("src/Player.cs", "public class Player : MonoBehaviour {}")
    project.write("src/Program.fs", "module Program\nlet x = 1")
    assert main(["compile", "src", "-t", "spirv", "-o", "out"]) == 0
    assert sorted(each.name for each in Path("out").rglob("*.spv")) == ["blur.cs.spv", "sky.fs.spv"]


@each_way
def test_load_takes_one_stage_of_a_file(text):
    assert_stages(code(text, stage="vertex"), code(text, stage="fragment"))


@each_way
@pytest.mark.parametrize("version", [None, 450, "310 es"])
def test_an_error_has_the_line_of_the_file(text, version):
    text = text.replace("#version 450", "precision highp float;") if version else text
    error = refusal(text.replace("0.375", "wrong"), stage="fragment", glsl_version=version)
    line = text.count("\n", 0, text.index("0.375")) + 1
    assert str(error).startswith(
        f"a.glsl:{line}: error: 'wrong' : undeclared identifier\n  void main() {{ color"
    )


@each_way
def test_a_refusal_by_the_target_has_the_line_of_the_file(text):
    text = text.replace("#version 450", "").replace("0.375", "float(double(uv.x) * 0.1lf)")
    error = refusal(text, stage="fragment", glsl_version=450)
    assert error.line == text.count("\n", 0, text.index("double")) + 1


@each_way
@pytest.mark.parametrize(("flags", "folder"), [([], "out/wgsl"), (["--program", "crt"], "out/wgsl/crt")])
def test_the_command_line_takes_several_stages(project, text, flags, folder):
    project.write("crt.glsl", text)
    assert main(["compile", "crt.glsl", "--stages", "vertex,frag", *flags, "-t", "wgsl", "-o", "out"]) == 0
    assert_stages(*(project.read(f"{folder}/crt.glsl.{each}.wgsl") for each in ("vertex", "fragment")))


@each_way
def test_an_edit_to_one_stage_rewrites_only_its_output(project, text):
    project.write("crt.glsl", text)
    project.script('env.ShaderProgram("crt", "crt.glsl", stages=["vertex", "fragment"])', '["wgsl"]')
    project.scons()
    assert_stages(*(project.read(f"out/wgsl/crt/crt.glsl.{each}.wgsl") for each in ("vertex", "fragment")))
    project.write("crt.glsl", text.replace("0.375", "0.875"))
    assert project.scons() == ["out/wgsl/crt/crt.glsl.fragment.wgsl"]


@each_way
def test_the_stages_may_be_in_an_include(project, text):
    project.write("body.h", text.replace("#version 450", ""))
    source = '#version 450\n#include "body.h"\n'
    assert_stages(code(source, stage="vertex"), code(source, stage="fragment"))


def test_a_section_may_have_its_own_version():
    error = refusal(
        f"#pragma stage vertex\n{EMPTY}#pragma stage fragment\n#version 310 es\nwrong;", stage="frag"
    )
    assert error.line == 6
    assert "310" in code(
        f"#pragma stage vertex\n{EMPTY}#pragma stage frag\n#version 310 es\n{COLOR}", stage="frag"
    )


@pytest.mark.parametrize("file", ["a.hlsl", "a.slang"])
@pytest.mark.parametrize(
    "marks", [("#pragma stage vertex", "#pragma stage pixel", ""), ("#if VERTEX", "#else", "#endif")]
)
def test_hlsl_and_slang_may_hold_several_stages(hlsl_front_end, slang, file, marks):
    text = (
        "{}\nfloat4 main() : SV_Position {{ return float4(0.625, 0.125, 0, 1); }}\n"
        "{}\nfloat4 main() : SV_Target {{ return float4(0.625, 0.375, 0, 1); }}\n{}\n"
    ).format(*marks)
    front_end = hlsl_front_end if file == "a.hlsl" else None
    assert_stages(*(code(text, file, stage=each, front_end=front_end) for each in ("vertex", "fragment")))


@pytest.mark.parametrize(
    ("text", "stage", "line", "cause"),
    [
        (SECTIONS, None, None, "has sections for vertex, fragment; give the stage"),
        (SECTIONS, "compute", None, "no '#pragma stage compute', but only vertex, fragment"),
        (SECTIONS.replace("stage vertex", "stage vertx"), "fragment", 7, "did you mean 'vertex'?"),
        (f"#if 1\n#pragma stage vertex\n#endif\n{EMPTY}", "vertex", 2, "cannot be inside an #if"),
        (f"/*\n*/ #pragma stage vertex\n{EMPTY}", "vertex", 2, "a comment of several lines"),
    ],
)
def test_a_mistake_in_the_sections_is_named(text, stage, line, cause):
    error = refusal(text, stage=stage)
    assert (error.line, cause in error.cause) == (line, True), error


def test_other_macros_are_refused_until_the_option_names_them(project, capfd):
    project.write(
        "a.glsl", MACROS.replace("VERTEX", "COMPILING_VS").replace("elif defined(FRAGMENT)", "else")
    )
    command = ["compile", "a.glsl", "--stages", "vertex,fragment", "-t", "wgsl", "-o", "out"]
    assert main(command) == 1
    assert "name its macros with the option 'stage_macros'" in capfd.readouterr().err
    assert main([*command, "--option", "stage_macros.vertex=COMPILING_VS"]) == 0
    assert_stages(*(project.read(f"out/wgsl/a.glsl.{each}.wgsl") for each in ("vertex", "fragment")))


def test_a_stage_macro_may_have_a_value():
    text = MACROS.replace("defined(VERTEX)", "STAGE == 3").replace("defined(FRAGMENT)", "STAGE == 4")
    macros = {"vs": "STAGE=3", "fragment": "STAGE=4"}
    assert_stages(*(code(text, stage=each, stage_macros=macros) for each in ("vertex", "fragment")))


@pytest.mark.parametrize(
    ("file", "body"),
    [
        ("a.glsl", "struct VERTEX { float x; };\nconst float X = VERTEX(0.125).x;"),
        ("a.glsl", "#ifndef VERTEX\n#define VERTEX\nconst float X = 0.125;\n#endif"),
        ("a.vert", "#ifndef VERTEX\nconst float X = 0.125;\n#endif"),
    ],
    ids=["struct", "include guard", "stage in the name"],
)
def test_a_default_macro_leaves_other_uses_of_its_name_alone(file, body):
    assert "0.125" in code(
        f"#version 450\n{body}\nvoid main() {{ gl_Position = vec4(X); }}", file, stage="vertex"
    )


def test_a_command_gets_the_macros_and_refuses_sections(project):
    command = ["glslc", "-fshader-stage={suffix}", "-D{define}", "{source}", "-o", "{output}"]
    project.write("a.glsl", MACROS)
    modules = (shadercc.load("a.glsl", stage=each, front_end=command) for each in ("vertex", "fragment"))
    assert_stages(*(shadercc.translate(each, "wgsl").code for each in modules))
    project.write("a.glsl", SECTIONS)
    with pytest.raises(shadercc.OptionError, match="a command reads the file itself"):
        shadercc.load("a.glsl", stage="vertex", front_end=command)


@pytest.mark.parametrize("version", [140, "150 core", 330])
def test_lines_are_right_in_versions_where_line_directives_differ(version):
    assert refusal("\nvoid main() { wrong; }", "a.vert", glsl_version=version).line == 2


def test_the_version_comes_from_the_file_or_else_from_each_target(project):
    project.write("a.frag", f"// #version 430\n{COLOR}")
    project.write("b.frag", f"#version 440\n{COLOR}")
    project.script(
        'env.Shader(["a.frag", "b.frag"])',
        '[Target("wgsl", glsl_version=450), Target("wgsl", "es", glsl_version="310 es")]',
    )
    project.scons()
    for name, version in (("wgsl/a", "450"), ("es/a", "310"), ("wgsl/b", "440"), ("es/b", "440")):
        assert version in project.read(f"out/{name}.frag.wgsl")
    project.write("SConstruct", project.read("SConstruct").replace("450", '"460 core"'))
    assert project.scons() == ["out/wgsl/a.frag.wgsl"]


@pytest.mark.parametrize("option", [{"glsl_version": 451}, {"glsl_version": "300"}, {"stage_macros": ["VS"]}])
def test_a_bad_option_is_refused(option):
    with pytest.raises(shadercc.OptionError, match=f"the option '{next(iter(option))}' must"):
        shadercc.Target("wgsl", **option)


def test_a_program_may_map_stages_to_files(project):
    project.write("a.glsl", EMPTY)
    project.write("b.glsl", EMPTY)
    for vertex, fragment in ("ab", "ba"):
        project.script(f'env.ShaderProgram("lit", {{"vertex": "{vertex}.glsl", "frag": "{fragment}.glsl"}})')
        project.scons()
        stages = [
            json.loads(project.read(f"out/spirv/lit/{e}.glsl.json"))["stage"] for e in (vertex, fragment)
        ]
        assert stages == ["vertex", "fragment"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ('ShaderProgram("p", {"vertx": "a.glsl"})', "did you mean 'vertex'?"),
        ('ShaderProgram("p", {"vertex": "a.glsl"}, stages=["vertex"])', "leave out the argument stages"),
        ('ShaderProgram("p", {"vertex": "a.hlsl"}, entry_points={"ps": "f"})', "for fragment, but no source"),
        ('ShaderProgram("p", ["a.glsl", "b.glsl"], stages=["vertex"])', "cannot tell which source"),
        ('ShaderProgram("p", "a.glsl", stages=["vertex", "vs"])', "each of them once"),
        ('Shader("a.glsl", stage="vertex", stages=["fragment"])', "neither a stage nor an entry point"),
        ('Shader("a.glsl", language="cg")', "there is no language 'cg'"),
    ],
)
def test_a_mistake_in_a_call_is_named(project, call, cause):
    project.script(f"env.{call}")
    project.scons(status=2)
    assert cause in project.output


def test_a_change_of_language_builds_again(project, hlsl_front_end):
    project.write("a.fs", "float4 main() : SV_Target { return 0.125; }")
    Path("b.frag.spv").write_bytes(shadercc.translate(shadercc.loads(EMPTY, stage="frag"), "spirv").code)
    front_ends = f'SHADERFRONTENDS={{"hlsl": "{hlsl_front_end}"}}'
    project.script(f'env.Shader(["a.fs", "b.frag.spv"], language="hlsl", {front_ends})', '["wgsl"]')
    project.scons()
    assert "0.125" in project.read("out/wgsl/a.fs.wgsl")
    project.script(f'env.Shader(["a.fs", "b.frag.spv"], SHADERLANGUAGE="glsl", {front_ends})', '["wgsl"]')
    project.scons(status=2)
    assert "a.fs" in project.output and "error" in project.output


def test_a_retroarch_file_compiles_as_glsl(project):
    project.write("crt.slang", SECTIONS)
    flags = ["--program", "crt", "--stages", "vertex,fragment", "--language", "glsl"]
    assert main(["compile", "crt.slang", *flags, "-t", "wgsl", "-o", "out"]) == 0
    assert_stages(*(project.read(f"out/wgsl/crt/crt.slang.{each}.wgsl") for each in ("vertex", "fragment")))
