"""Windows' paths, and its files that are in use."""

import shutil

import pytest

from tests.support.builds.wine import SLANG, WindowsProject, drive, needs_wine, number_shader
from tests.support.shaders import kernel

pytestmark = needs_wine
CODE = "out/wgsl/a.comp.spvasm.wgsl"
COMPILE = ("compile", "a.comp.spvasm", "-t", "wgsl", "-o", "out/")
# The holder lets go only once Windows has refused, so the first try always fails.
RELEASE_WHEN_REFUSED = """import os
def noting(change):
    def noted(*arguments):
        try:
            return change(*arguments)
        except PermissionError:
            open("refused", "w").close(), open("release", "w").close()
            raise
    return noted
os.replace, os.unlink = noting(os.replace), noting(os.unlink)
"""


@pytest.fixture
def project(tmp_path):
    project = WindowsProject(tmp_path / "project")
    project.write("a.comp.spvasm", number_shader())
    project.script('env.Shader("a.comp.spvasm")', '["wgsl"]')
    return project


@pytest.fixture(params=["command line", "scons", "scons with a cache"])
def build(request, project):
    """Returns a function that builds. The shader has been built once, and its source has changed since."""

    def build(status=0):
        project.scons(status=status) if "scons" in request.param else project.shadercc(
            *COMPILE, status=status
        )

    if "cache" in request.param:
        project.script('CacheDir("cache")\nenv.Shader("a.comp.spvasm")', '["wgsl"]')
        project.write("a.comp.spvasm", number_shader(9))
        build()
        project.write("a.comp.spvasm", number_shader())
    build()
    project.write("a.comp.spvasm", number_shader(9))
    return build


def test_an_open_output_is_kept_and_is_replaced_once_it_is_closed(project, build):
    before = project.outputs()
    with project.holding(CODE):
        build(status=2)
        assert "a.comp.spvasm.wgsl: " in project.output
        assert "another program has this file open" in project.output
        assert project.outputs() == before
        project.customize(RELEASE_WHEN_REFUSED)
        build()
    assert ("= 9i;" in project.read(CODE), (project.folder / "refused").exists()) == (True, True)
    assert project.outputs().keys() == before.keys()


def test_cleaning_waits_for_an_open_output(project):
    project.scons()
    with project.holding(CODE):
        project.scons("-c")
        assert "another program has this file open" in project.output
        project.customize(RELEASE_WHEN_REFUSED)
        project.scons("-c")
    assert (project.outputs(), (project.folder / "refused").exists()) == ({}, True)


def test_an_open_output_that_does_not_change_is_no_fault(project):
    project.shadercc(*COMPILE)
    with project.holding(CODE):
        project.shadercc(*COMPILE, "--depfile", "a.d")
    assert project.read("a.d").startswith(CODE)


def test_sources_includes_and_outputs_may_be_on_different_drives(project, tmp_path):
    with drive(tmp_path / "one") as one, drive(tmp_path / "two") as two:
        project.write("../one/fx/a.comp.spvasm", number_shader("more", include=r"..\lib\more.spvasm"))
        project.write("../two/lib/more.spvasm", "%int_more = OpConstant %int 77")
        project.write("../two/copy.bat", "@copy /b %1 %2 >nul")
        sources, include = ["a.comp.spvasm", rf"{one}:\fx\a.comp.spvasm"], rf"{two}:\lib"
        project.shadercc(
            "compile", *sources, "-I", include, "-t", "wgsl", "-o", rf"{two}:\out", "--depfile", "a.d"
        )
        assert f" {two}:/lib/more.spvasm " in project.read("a.d").replace("\n", " ")
        made = WindowsProject(tmp_path / "two").outputs()
        assert b"77" in made[f"out/wgsl/{one}/fx/a.comp.spvasm.wgsl"]
        shutil.rmtree(tmp_path / "two/out")

        target = f'[Target("wgsl", native=[File("{two}:/copy.bat"), "{{source}}", "{{output}}"])]'
        project.script(
            f'Default(env.Shader({sources}, SHADERPATH=[{include!r}], SHADEROUT="{two}:/out"))', target
        )
        project.scons("-j2")
        assert made.items() < WindowsProject(tmp_path / "two").outputs().items()
        project.scons()
        assert "Translating" not in project.output
        project.write("../two/lib/more.spvasm", "%int_more = OpConstant %int 88")
        project.scons()
        assert "88" in project.read(f"../two/out/wgsl/{one}/fx/a.comp.spvasm.bin")


def test_an_include_in_another_case_is_one_file_and_a_dependency(project):
    project.write("Lib/Value.h", "#pragma once\nint value() { return 77; }")
    project.write("b.comp.slang", SLANG.format('#include "lib/VALUE.h"\n#include "LIB\\value.H"', "value()"))
    project.shadercc("compile", "B.COMP.slang", "-t", "wgsl", "-o", "out/", "--depfile", "b.d")
    assert project.read("b.d").split("\n")[0].endswith("b.comp.slang.json: Lib/Value.h b.comp.slang")
    project.script('env.Shader("b.comp.slang")', '["wgsl"]')
    project.scons()
    project.write("Lib/Value.h", "#pragma once\nint value() { return 88; }")
    assert project.scons() == ["out/wgsl/b.comp.slang.wgsl"]
    assert (project.scons(), "Translating" in project.output) == ([], False)


def test_a_cycle_is_seen_through_another_case(project):
    project.write("a.comp.spvasm", number_shader(include="LOOP.spvasm"))
    project.write("loop.spvasm", '#include "Loop.SPVASM"')
    project.shadercc(*COMPILE, status=1)
    assert project.output.startswith("loop.spvasm:1:10: error: 'Loop.SPVASM' includes itself")


def test_paths_may_have_spaces_and_any_letters(project):
    name = "my 水/grün.comp.slang"
    project.write("my 水/é 水.h", "#define N 77")
    project.write(name, SLANG.format('#include "é 水.h"', "N"))
    project.script(f"env.Shader({name!a})", '["wgsl"]')
    assert f"out/wgsl/{name}.wgsl" in project.scons()
    assert r"Translating my \u6c34\grün.comp.slang" in project.output
    project.write("my 水/é 水.h", "int 水(;")
    project.shadercc("compile", name, "-t", "wgsl", status=1)
    assert (project.output.startswith("my 水/é 水.h:1:"), "int 水(;" in project.output) == (True, True)


def test_paths_may_be_longer_than_260_characters(project):
    folder = "/".join(["long" * 15] * 5)
    project.write(f"{folder}/more.h", "#define N 77")
    project.write(f"{folder}/b.comp.slang", SLANG.format('#include "more.h"', "N"))
    project.script(f'env.Shader("{folder}/b.comp.slang")', '["wgsl"]')
    project.scons()
    project.write("c.comp.slang", SLANG.format(f'#include "{folder}/../{"long" * 15}/more.h"', "N"))
    project.shadercc("compile", "c.comp.slang", "-t", "wgsl", "-o", f"{folder}/c.wgsl")
    assert project.read(f"{folder}/c.wgsl") == project.read(f"out/wgsl/{folder}/b.comp.slang.wgsl")


def test_wildcards_are_expanded(project):
    for name in ("fx [1]/B.comp.spvasm", "fx [1]/deep/c.comp.spvasm"):
        project.write(name, number_shader())
    project.shadercc("compile", "?.comp.*", r"fx [1]\**\*.SPVASM", "-t", "wgsl", "-o", "out")
    names = {name.removeprefix("out/wgsl/").split(".")[0] for name in project.outputs()}
    assert names == {"a", "fx [1]/B", "fx [1]/deep/c"}
    project.shadercc("compile", "*.hlsl", "-t", "wgsl", status=2)
    assert "no file matches '*.hlsl'" in project.output
    project.shadercc("reflect", r"**\*.spvasm", status=2)
    assert "matches 3 files" in project.output


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-t", "aux=spirv"], "Windows allows no folder named 'aux'"),
        (["--program", "sky."], "Windows allows no folder named 'sky.'"),
        (["-t", "WGSL=spirv"], "the targets 'wgsl' and 'WGSL' would have the same outputs"),
        (["-e", "main", "-e", "Main"], "the entry points 'main' and 'Main' would have the same outputs"),
    ],
)
def test_names_that_windows_forbids_or_confuses_are_refused(project, flags, cause):
    project.shadercc(*COMPILE, *flags, status=2)
    assert (cause in project.output, project.outputs()) == (True, {})


def test_the_builders_refuse_a_device_and_sanitise_an_entry_point_name(project):
    project.script('env.ShaderProgram("con", "a.comp.spvasm")')
    project.scons(status=2)
    assert "Windows allows no folder named 'con'" in project.output
    project.write("a.comp.spvasm", kernel("").replace('"main"', '"blur<3>"'))
    project.script('env.Shader("a.comp.spvasm", entry_point="blur<3>")', '["spirv"]')
    assert "out/spirv/a.comp.spvasm.blur_3_.spv" in project.scons()
