"""Outputs that nothing declares any more are removed, and other files stay."""

from pathlib import Path

import pytest

from tests.support.builds.shader_projects import (
    project_with_one_shader,
    shader,
)

pytestmark = pytest.mark.usefixtures("shaderc")


@pytest.fixture
def project(tmp_path, monkeypatch):
    return project_with_one_shader(tmp_path, monkeypatch)


@pytest.mark.parametrize("flags", [(), ("-c",)], ids=str)
def test_outputs_that_nothing_declares_go_and_other_files_stay(project, flags):
    project.write("old/b.comp", shader(2))
    project.script('env.Shader(["a.comp", "old/b.comp"], variants=Variants({"A": [1, 2]}))')
    project.scons()
    project.write("out/spirv/notes.txt", "someone's own")
    project.script('env.Shader("a.comp", variants=Variants({"A": [2]}), targets="spirv")')
    before = project.outputs()
    project.scons("-n")
    assert project.outputs() == before
    project.scons(*flags)
    kept = set() if flags else {"out/spirv/a.comp.A-2.spv", "out/spirv/a.comp.A-2.json"}
    assert (project.outputs().keys(), Path("out/mobile").exists()) == ({*kept, "out/spirv/notes.txt"}, False)


def test_the_last_sources_outputs_go_too_unless_they_were_edited(project):
    project.script('env.Shader(Glob("*.comp"))')
    project.scons()
    project.write("out/mobile/a.comp.glsl", "someone's own now")
    Path("a.comp").unlink()
    project.scons()
    assert list(project.outputs()) == ["out/mobile/a.comp.glsl"]


def test_another_configuration_keeps_the_outputs_in_its_own_folder(project):
    project.script('env.Shader("a.comp", SHADEROUT="#out/" + ARGUMENTS["name"])')
    first = project.scons("name=debug")
    project.scons("name=release")
    assert set(first) < project.outputs().keys()
