"""The files that the commands write: never over an input, and listed in depfiles."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from shadercc.cli import main
from tests.support.builds.projects import ROOT
from tests.support.builds.shader_projects import (
    on_posix,
    project_with_one_shader,
    shader,
)

pytestmark = pytest.mark.usefixtures("shaderc")


@pytest.fixture
def project(tmp_path, monkeypatch):
    return project_with_one_shader(tmp_path, monkeypatch)


@pytest.mark.parametrize(
    "arguments",
    [
        ["compile", "-t", "essl310", "-o", "essl310/a.comp.glsl"],
        ["compile", "-t", "essl310", "-o", "./"],
        ["compile", "-t", "essl310", "-o", "x", "--depfile", "a.comp"],
        ["compile", "-t", "essl310", "-o", "x", "--depfile", "x"],
        ["reflect", "-o", "essl310/a.comp.glsl"],
        ["pack", "create", "-t", "spirv", "-o", "essl310/a.comp.glsl"],
        ["pack", "create", "-t", "spirv", "-o", "x", "--depfile", "essl310/a.comp.glsl"],
    ],
    ids=" ".join,
)
def test_no_output_overwrites_an_input(project, capfd, arguments):
    sources = {"a.comp": shader("K", '#include "essl310/a.comp.glsl"'), "essl310/a.comp.glsl": "#define K 1"}
    for name, text in sources.items():
        project.write(name, text)
    assert main([*arguments, "a.comp"]) == 2
    assert "would overwrite" in capfd.readouterr().err
    assert {name: project.read(name) for name in sources} == sources


@on_posix
@pytest.mark.parametrize("tool", ["make", "ninja"])
@pytest.mark.parametrize("folder", ["os=linux", "a:b", "a;b", "a|b", "a b#c$d", "[f]x", "a\tb"])
def test_a_depfile_names_any_file(project, tool, folder):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    project.write(f"{folder}/a.comp", shader("K", '#include "k.h"'))
    project.write("fx/k.h", "what Make's wildcard would find")
    project.write(
        "run", f'exec "{sys.executable}" -m shadercc compile "$FOLDER/a.comp" -twgsl -oa.wgsl --depfile=d'
    )
    project.write("Makefile", "a.wgsl:\n\tsh run\n-include d\n")
    project.write("build.ninja", "rule run\n command = sh run\n depfile = d\nbuild a.wgsl: run\n")

    def has_run():
        environment = {**os.environ, "FOLDER": folder, "PYTHONPATH": str(ROOT)}
        return b"sh run" in subprocess.run([tool], env=environment, capture_output=True, check=True).stdout

    for value in (31, 32):
        project.write(f"{folder}/k.h", f"#define K {value}")
        assert (has_run(), f"{value}i" in project.read("a.wgsl")) == (True, True)
        if tool == "make" or folder in ("os=linux", "a:b", "a b#c$d"):
            assert not has_run()
    project.write(f"{folder}/a.comp", shader(33))
    Path(f"{folder}/k.h").unlink()
    assert has_run()
