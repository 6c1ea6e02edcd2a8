"""A command runs again when any file that it reads has changed."""

import shutil
import sys
from pathlib import Path

import pytest

from shadercc.cli import main
from tests.support.builds.shader_projects import (
    NATIVE,
    WITH_NATIVE,
    on_posix,
    project_with_one_shader,
    run_at_start,
    shader,
)

pytestmark = pytest.mark.usefixtures("shaderc")


@pytest.fixture
def project(tmp_path, monkeypatch):
    return project_with_one_shader(tmp_path, monkeypatch)


def test_a_native_command_runs_again_for_all_that_it_is_known_to_read(project):
    project.write(
        "native.py",
        "import os, sys, helper\n"
        "print(helper.K, os.environ['K'], open('k.h').read(), file=open(sys.argv[2], 'w'))",
    )
    project.write("first.h", '#include "k.h"')
    native = [sys.executable, "-B", "native.py", "{source}", "{output}", "-include", "first.h"]
    project.script(
        'env["ENV"]["K"] = ARGUMENTS["k"]\nenv.Depends(env.Shader("a.comp"), "helper.py")',
        f'[Target("wgsl", native={native})]',
    )
    for values in ("111", "211", "221", "222"):
        project.write("helper.py", f"K = {values[0]}")
        project.write("k.h", values[2])
        project.scons(f"k={values[1]}")
        assert project.read("out/wgsl/a.comp.bin").split() == list(values)


COMMANDS = {
    "joined": ["glslc", "-Iown"],
    "apart": ["glslc", "-I", "own"],
    "a flag file": [sys.executable, "expand.py", "@flags"],
    "a flag file in a flag file": [sys.executable, "expand.py", "@outer"],
    "a wrapper that hides its folder": [sys.executable, "hide.py"],
}


EXPAND = """import subprocess, sys
def words(given):
    return [e for w in given for e in (words(open(w[1:]).read().split()) if w[0] == "@" else [w])]
sys.exit(subprocess.call(["glslc", *words(sys.argv[1:])]))"""


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_command_with_include_folders_of_its_own_is_never_stale(project, command):
    project.write("expand.py", EXPAND)
    project.write(
        "hide.py", 'import subprocess, sys\nsubprocess.run(["glslc", "-I" + "nwo"[::-1], *sys.argv[1:]])'
    )
    project.write("flags", "-I own")
    project.write("outer", "-O0\n@flags")
    project.write("a.comp", shader("K", '#include "k.h"'))
    project.script(
        f'CacheDir("cache")\nenv.Shader("a.comp", front_end={[*command, "{source}", "-o", "{output}"]})'
    )
    for value in (31, 32):
        project.write("own/k.h", f"#define K {value}")
        project.scons()
        assert f"= {value};" in project.read("out/mobile/a.comp.glsl")
    project.scons()
    assert ("Translating" in project.output) == ("hide.py" in command)
    if command[-1][0] == "@":
        project.write("flags", "-I own -Dd=e")
        project.scons()
        assert "e[0] = 32;" in project.read("out/mobile/a.comp.glsl")


@on_posix
def test_a_flag_file_that_is_too_large_to_search_makes_its_command_run_each_time(project):
    project.write("flags", "-O0 " * 20000 + "-Iown")
    project.write("a.comp", shader("K", '#include "k.h"'))
    project.script('env.Shader("a.comp", front_end=["bin/glslc", "@flags", "{source}", "-o", "{output}"])')
    project.write("bin/glslc", f'#!/bin/sh\nshift\nexec "{shutil.which("glslc")}" $(cat flags) "$@"')
    Path("bin/glslc").chmod(0o755)
    for value in (31, 32):
        project.write("own/k.h", f"#define K {value}")
        project.scons()
        assert f"= {value};" in project.read("out/mobile/a.comp.glsl")


COUNT_SCANS = """from shadercc.engine.plans import command_files
scan = command_files.files_named_by
command_files.files_named_by = lambda *arguments: print("scanning") or scan(*arguments)
"""


def test_a_native_commands_files_are_scanned_once_in_a_build(project, tmp_path):
    run_at_start(project, tmp_path, COUNT_SCANS)
    project.write("native.py", NATIVE)
    project.script('env.Shader("a.comp")', WITH_NATIVE)
    for _ in ("a build", "one with nothing to do"):
        project.scons()
        assert project.output.count("scanning") == 1


def test_a_native_result_is_not_stored_under_files_that_changed_before_it_ran(project):
    project.write(
        "native.py", "import sys\nopen('flags', 'w').write('new')\nopen(sys.argv[2], 'w').write('new')"
    )
    native = [sys.executable, "native.py", "{source}", "{output}", "@flags"]
    for _ in range(2):
        project.write("flags", "old")
        assert main(["compile", "a.comp", "-twgsl", "-oout", f"--option=native={native}"]) == 0
        assert project.read("flags") == "new"


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        (["metal"], ["-fpreserve-invariance"]),
        (["other", "--pass={flag}"], ["--pass=-fpreserve-invariance"]),
        (["other"], []),
    ],
)
def test_a_native_command_gets_the_flags_that_the_code_needs(project, command, flags):
    project.write("a.vert", "#version 450\ninvariant gl_Position; void main() { gl_Position = vec4(1); }")
    project.write(
        "xcrun.py", "import sys\nprint(*sys.argv, file=open(sys.argv[sys.argv.index('-o') + 1], 'w'))"
    )
    native = [sys.executable, "xcrun.py", *command, "{source}", "-o", "{output}"]
    project.script('env.Shader(["a.vert", "a.comp"])', f'[Target("msl30", native={native})]')
    project.scons()
    for name, expected in (("a.vert", flags), ("a.comp", [])):
        assert [each for each in project.read(f"out/msl30/{name}.bin").split() if "-fpre" in each] == expected


@pytest.mark.parametrize(
    ("program", "target", "flag"), [("dxc", "hlsl60", "-Gis"), ("bin/FXC.exe", "hlsl50", "/Gis")]
)
def test_microsofts_compilers_get_their_flags_unasked(project, program, target, flag):
    project.write("a.vert", "#version 450\nvoid main() { gl_Position = vec4(isnan(1.0 / gl_VertexIndex)); }")
    project.write("launch.py", "import sys\nprint(*sys.argv[4:], file=open(sys.argv[3], 'w'))")
    native = [sys.executable, "launch.py", program, "{source}", "{output}"]
    project.script('env.Shader(["a.vert", "a.comp"])', f'[Target("{target}", native={native})]')
    project.scons()
    assert [project.read(f"out/{target}/a.{each}.bin").split() for each in ("vert", "comp")] == [[flag], []]
