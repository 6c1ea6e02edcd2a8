"""The builders, under real scons."""

from pathlib import Path

import pytest
from projects import Project
from shaders import kernel


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "a project")
    project.write("fx/user.spvasm", kernel("OpStore %at_0 %n", '#include "outer.inc"'))
    project.write("fx/loner.spvasm", kernel(""))
    project.write("include/outer.inc", '#include "inner.inc"')
    project.write("include/inner.inc", "%n = OpConstant %int 11")
    project.script('env.Shader(Glob("fx/*.spvasm"))')
    return project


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


def test_options_are_part_of_the_signature(project):
    project.scons()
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


def test_a_bad_shader_fails_with_its_place_and_writes_nothing(project):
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
    ],
)
def test_a_wrong_call_is_named(project, call, message):
    project.script(f'env.Shader("fx/loner.spvasm", {call})')
    project.scons(status=2)
    assert message in project.output
