"""The builders, under real scons."""

import os
from pathlib import Path

import pytest

from tests.support.builds.projects import Project
from tests.support.shaders import kernel


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "a project")
    project.write("fx/user.spvasm", kernel("OpStore %at_0 %n", '#include "outer.inc"'))
    project.write("fx/loner.spvasm", kernel(""))
    project.write("include/outer.inc", '#include "inner.inc"')
    project.write("include/inner.inc", "%n = OpConstant %int 11")
    project.script('env.Shader(Glob("fx/*.spvasm"))')
    return project


IMPORTS = "import shadercc\nfrom shadercc import *\n"
USER_CODE = ["out/mobile/fx/user.spvasm.glsl", "out/spirv/fx/user.spvasm.spv"]


def test_builds_once(project):
    written = project.scons("-j2")
    assert len(written) == 8
    assert {*USER_CODE, "out/mobile/fx/user.spvasm.json"} < set(written)
    assert project.scons() == []
    assert "up to date" in project.output


def test_editing_an_include_rebuilds_only_its_users(project):
    project.scons()
    project.write("include/inner.inc", "%n = OpConstant %int 12")
    assert project.scons() == USER_CODE
    assert project.output == "Translating fx/user.spvasm\n"
    assert "= 12;" in (project.folder / USER_CODE[0]).read_text()


def test_a_new_include_that_shadows_another_is_noticed(project):
    project.scons()
    project.write("fx/outer.inc", "%n = OpConstant %int 13")
    assert project.scons() == USER_CODE


def test_a_generated_include_is_built_first(project):
    (project.folder / "include/inner.inc").rename(project.folder / "seed")
    project.script(
        'env.Shader("fx/user.spvasm")\nenv.Command("include/inner.inc", "seed", Copy("$TARGET", "$SOURCE"))'
    )
    assert set(USER_CODE) < set(project.scons("-j2", "out"))


def test_a_current_shader_leaves_no_old_signature_under_its_sources_new_time(project):
    source, signatures = project.folder / "fx/loner.spvasm", project.folder / ".sconsign.dblite"
    project.script(
        'env.Shader("fx/loner.spvasm")\nenv.Command("copy", "fx/loner.spvasm", Copy("$TARGET", "$SOURCE"))'
    )
    project.scons()
    before = signatures.read_bytes()
    source.write_text(f"{source.read_text()}\n; edited")
    os.utime(source, (1e9, 1e9))  # SCons trusts the signature of an old file whose time is the same
    project.scons("out")
    signatures.write_bytes(before)  # as if that run had been killed
    project.scons("out")
    project.scons("copy")
    assert project.read("copy").endswith("; edited")


def test_options_are_part_of_the_signature(project):
    project.scons()
    assert project.scons() == []  # which must keep the signatures that explain the next build
    project.script(
        'env.Shader(Glob("fx/*.spvasm"), target_options={"mobile": {"constants": {}, "flip_y": True}})'
    )
    project.scons("--debug=explain")
    assert "flip_y=True" in project.output
    project.write("fx/loner.spvasm", kernel("OpStore %at_0 %int_1", annotations='OpName %data "secret"'))
    project.scons()
    project.script('env.Shader(Glob("fx/*.spvasm"), target_options={"mobile": {"strip_names": True}})')
    assert project.scons() == ["out/mobile/fx/loner.spvasm.glsl"]


@pytest.mark.parametrize("duplicate", [0, 1])
def test_variant_dirs_and_subfolders(project, duplicate):
    project.write(
        "fx/SConscript",
        'Import("env")\nenv.Install("#out/shipped", env.Shader("user.spvasm", targets="mobile"))',
    )
    project.write("fx/outer.inc", '#include "inner.inc"')
    project.script(
        f'SConscript("fx/SConscript", exports="env", variant_dir="variant", duplicate={duplicate})'
    )
    assert "out/shipped/user.spvasm.glsl" in project.scons()
    project.write("include/inner.inc", "%n = OpConstant %int 14")
    assert project.scons() == [USER_CODE[0], "out/shipped/user.spvasm.glsl"]


def test_entry_points_are_named_in_the_outputs(project):
    project.script('env.Shader("fx/loner.spvasm", entry_point="main", targets=["glsl450"])')
    assert project.scons() == [
        "out/glsl450/fx/loner.spvasm.main.glsl",
        "out/glsl450/fx/loner.spvasm.main.json",
    ]


def test_a_bad_shader_fails_with_its_location_and_writes_nothing(project):
    project.write("include/inner.inc", "\n%n = OpConstnat %int 1")
    assert [name for name in project.scons("-k", status=2) if "user" in name] == []
    assert f"{Path('include/inner.inc')}:2:6: error: unknown opcode 'OpConstnat'" in project.output


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('options={"flipy": True}', "did you mean 'flip_y'"),
        ('target_options={"mobil": {}}', "did you mean 'mobile'"),
        ('options=["flip_y"]', "SConstruct:5: env.Shader: options must be a dictionary"),
        ('SHADERTIMEOUT="30"', "must be a number of seconds"),
        ('option={"flip_y": True}', "did you mean 'options'"),
        ('SHADERTARGETS=["spirv", "spirv"]', "two targets are called 'spirv'"),
        ("SHADERTIMEOUT=0", "above 0"),
        ("flip_y=True", "give it as options={'flip_y': ...}"),
        ("output='a'", "it takes entry_point, stage, stages, targets"),
        ('front_end="glslang"', "'shaderc', 'slang' or a command"),
        ("entry_point=3", "3 cannot name"),
    ],
)
def test_a_wrong_call_is_named(project, call, message):
    project.script(f'env.Shader("fx/loner.spvasm", {call})')
    project.scons(status=2)
    assert message in project.output


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ('Environment(SHADERTARGETS=[Target("esl300")])', "unknown target 'esl300'; did you mean 'essl300'?"),
        ('Variants({"A": 1})', "the axis 'A' needs a list"),
        ('shadercc.loads("OpNope", file="a")', "a:1:1: error: unknown opcode"),
        ('env.Shader("a.spv", "a.frag")', "the arguments do not fit env.Shader(sources, ...)"),
        ('env.ShaderProgram(["a.vert"])', "the arguments do not fit env.ShaderProgram(name, sources, ...)"),
        ('env.Shader("fx")', "env.Shader: Directory "),
        ('env.Shader(Dir("fx"))', "env.Shader: fx is not a file"),
        ("env.Shader(None)", "env.Shader: None is not a file"),
        ('env.ShaderPack(env.Shader("a.frag"), "a.pack")', "env.ShaderPack: the file to make comes first"),
        ('env.ShaderHeader("a.h", [], prefix=3)', "env.ShaderHeader: the prefix, types and includes are"),
        ('env.Shader("a.frag").select(variant="A")', "variant must be a dictionary"),
    ],
)
def test_a_mistake_is_reported_with_its_line_and_no_frames(project, statement, message):
    project.write("SConstruct", f"{IMPORTS}env = Environment(tools=[generate])\n{statement}")
    project.scons(status=2)
    assert project.output.startswith(f"scons: *** {project.folder / 'SConstruct'}:4: {message}")
    assert 'File "' not in project.output


def test_a_mistake_before_the_tool_is_loaded_gets_the_usual_report_of_scons(project):
    project.write("SConstruct", f'{IMPORTS}Environment(tools=[generate], SHADERTARGETS=[Target("esl300")])')
    project.scons(status=2)
    cause, frame, *_ = project.output.splitlines()
    assert cause.startswith("OptionError: error: unknown target 'esl300'; did you mean 'essl300'?")
    assert frame == f'  File "{project.folder / "SConstruct"}", line 3:'


def test_importing_hooks_nothing_and_a_build_leaves_the_collector_as_it_was(project):
    script = """import atexit, gc, SCons.Script
gc.set_threshold(701, 11, 12)
report = SCons.Script._SConscript.SConscript_exception
from shadercc import *
assert SCons.Script._SConscript.SConscript_exception is report
show = lambda: print(gc.isenabled(), gc.get_threshold())
Environment(tools=[generate], SHADERPATH=["include"]).Shader(Glob("fx/*.spvasm"))
show()
atexit.register(show)"""
    project.write("SConstruct", script)
    project.scons("-j2")
    assert project.output.count("True (701, 11, 12)") == 2


def test_a_mistake_in_a_helper_is_located_there_and_can_be_caught_or_traced(project):
    project.write("site_scons/helper.py", "def add(env):\n    env.Shader(None)")
    project.script(
        "import helper\ntry: helper.add(env)\nexcept shadercc.OptionError: print('caught')\nhelper.add(env)"
    )
    project.scons(status=2)
    assert "caught" in project.output and "helper.py:2: env.Shader: " in project.output
    assert 'SConstruct", line 8' in project.start("--debug=stacktrace").communicate()[0]


def test_other_exceptions_keep_their_frames(project):
    project.script("1 / 0")
    project.scons(status=2)
    assert "ZeroDivisionError" in project.output and 'SConstruct", line 5' in project.output


def test_a_misspelt_variable_draws_a_warning(project):
    project.script(
        'Environment(tools=[shadercc.generate], SHADERTARGET=["wgsl"], SHADERDIR="own", SHADERS=[])\n'
        'env.Shader("fx/loner.spvasm", SHADER_PATH=[])'
    )
    project.scons()
    assert [line for line in project.output.splitlines() if "warning" in line] == [
        "shadercc: warning: no builder reads SHADERTARGET; did you mean 'SHADERTARGETS'?",
        "shadercc: warning: no builder reads SHADER_PATH; did you mean 'SHADERPATH'?",
    ]
