"""Which includes real scons finds, and what it rebuilds when they change."""

import shutil
import sys

import pytest

from tests.support.builds.projects import Project
from tests.support.builds.shader_projects import (
    ALL,
    GLSLC,
    USER,
    WITH_NATIVE,
    on_posix,
    project_with_includes,
    shader,
)

pytestmark = pytest.mark.usefixtures("shaderc")


@pytest.fixture
def project(tmp_path):
    return project_with_includes(tmp_path / "a $project größe")


def test_an_include_rebuilds_its_users_and_a_comment_rewrites_nothing(project):
    project.script(
        ALL + 'env.Install("out/shipped", nodes.select(target="mobile", kind="code"))', WITH_NATIVE
    )
    project.scons("-j2")
    assert project.read("out/mobile/fx/user.comp.obj").startswith("cs:main#version 310")
    project.write("include/inner.h", "#define N 12")
    assert project.scons() == sorted([*USER, "out/mobile/fx/user.comp.obj", "out/shipped/user.comp.glsl"])
    project.write("include/inner.h", "// a remark\n\n#define N 12")
    assert (project.scons(), project.output) == ([], "Translating fx/user.comp\n")
    assert (project.scons(), "up to date" in project.output) == ([], True)


@pytest.mark.parametrize("flags", [(), ("--implicit-cache",)], ids=str)
def test_includes_that_shadow_appear_late_and_go(project, flags):
    (project.folder / "include/inner.h").unlink()
    assert not set(USER) & set(project.scons(*flags, "-k", status=2))
    project.write("include/inner.h", "#define N 11")
    assert set(USER) < set(project.scons(*flags))
    project.write("fx/outer.h", "#define N 13")
    assert project.scons(*flags) == USER
    (project.folder / "fx/outer.h").unlink()
    assert (project.scons(*flags), "= 11;" in project.read(USER[0])) == (USER, True)


def test_generated_includes_that_include_generated_ones(project):
    shutil.rmtree(project.folder / "include")
    project.script(ALL + 'env.Textfile("include/outer.h", [\'#include "deep/inner.h"\'])\n'
                   'env.Command("include/deep/inner.h", "seed", Copy("$TARGET", "$SOURCE"))')  # fmt: skip
    project.write("SConstruct", project.read("SConstruct").replace("tools=[", 'tools=["textfile", '))
    project.write("seed", "#define N 14")
    project.scons("-j2", "out")
    assert (project.scons("-j2", "out"), "Translating" in project.output) == ([], False)
    project.write("seed", "#define N 15")
    assert (project.scons("-j2", "out"), "= 15;" in project.read(USER[0])) == (USER, True)


def test_an_include_named_by_a_variant(project):
    project.write("fx/user.comp", shader("N", "#include MATERIAL"))
    for name, value in (("wood", 1), ("iron", 2), ("spare", 3)):
        project.write(f"include/{name}.h", f"#define N {value}")
    project.script(
        """env.Shader("fx/user.comp", variants=Variants({"MATERIAL": ['"wood.h"', '"iron.h"']}))"""
    )
    project.scons()
    project.write("include/spare.h", "")
    assert (project.scons(), "Translating" in project.output) == ([], False)
    project.write("include/iron.h", "#define N 4")
    assert ["iron" in name for name in project.scons()] == [True, True]


@pytest.mark.usefixtures("slang")
def test_slang_imports(project):
    project.write(
        "fx/a.slang",
        "import my_lib.parts; RWStructuredBuffer<int> d;\n"
        '[shader("compute")] [numthreads(1, 1, 1)] void run() { d[0] = part(); }',
    )
    project.write("include/my-lib/parts.slang", "public int part() { return 21; }")
    project.script('env.Shader("fx/a.slang", targets="mobile")')
    project.scons()
    project.write("include/my-lib/parts.slang", "public int part() { return 22; }")
    assert project.scons() == ["out/mobile/fx/a.slang.glsl"]


with_either_front_end = pytest.mark.parametrize("front_end", [None, GLSLC], ids=["library", "command"])


@pytest.mark.parametrize(
    "front_end", [None, ["glslc", "-I{include}", "{source}", "-o", "{output}"]], ids=["library", "command"]
)
@pytest.mark.parametrize("duplicate", [0, 1])
def test_variant_dirs_with_generated_neighbours_and_twin_names(project, duplicate, front_end):
    project.write("fx/sub/user.comp", shader("N + M", '#include "../made.h"\n#include "near/own.h"'))
    project.write("fx/sub/near/own.h", "#define M 100")
    project.write("fx/seed", "#define N 20")
    project.write(
        "fx/SConscript",
        'Import("env")\n'
        f'env.Shader(["user.comp", "sub/user.comp"], targets="mobile", front_end={front_end})\n'
        'env.Command("made.h", "seed", Copy("$TARGET", "$SOURCE"))',
    )
    project.script(
        f'SConscript("fx/SConscript", exports="env", variant_dir="variant", duplicate={duplicate})'
    )
    project.scons("-j2")
    assert (
        "= 11;" in project.read(USER[0]),
        "= 120;" in project.read("out/mobile/fx/sub/user.comp.glsl"),
    ) == (True, True)
    project.write("fx/sub/near/own.h", "#define M 200")
    assert project.scons() == ["out/mobile/fx/sub/user.comp.glsl"]
    project.write("fx/sub/near/own.h", "\nnonsense;")
    project.scons(status=2)
    assert "\nfx/sub/near/own.h:2: error:" in project.output


@with_either_front_end
@pytest.mark.parametrize("way", ["variant", pytest.param("link", marks=on_posix)])
def test_an_include_above_a_variant_dir_or_a_link(project, way, front_end):
    project.write("engine/fx/a.comp", shader("N", '#include "../k.h"'))
    project.write("k.h", "#define N 1")
    project.write("deep/k.h", "#define N 2")
    if way == "link":
        (project.folder / "link").symlink_to("engine/fx")
    source = "link/a.comp" if way == "link" else "deep/variant/a.comp"
    call = f'env.Shader("{source}", targets="mobile", front_end={front_end})'
    project.script(f'VariantDir("deep/variant", "engine/fx")\n{call}')
    for value in (31, 32):
        project.write("engine/k.h", f"#define N {value}")
        assert f"= {value};" in project.read(project.scons()[0])


def test_a_command_rebuilds_for_what_it_reads_in_a_repository(project, tmp_path):
    shared = Project(tmp_path / "shared")
    shared.write("fx/far.comp", shader("N", '#include "k.h"'))
    project.write("fx/k.h", "#define N 1")
    project.script(f'env.Shader("fx/far.comp", targets="mobile", front_end={GLSLC})')
    for value in (31, 32):
        shared.write("fx/k.h", f"#define N {value}")
        assert f"= {value};" in project.read(project.scons("-Y", str(shared.folder))[0])


def test_an_edit_while_a_command_runs_is_never_recorded_as_built(project):
    project.write(
        "editor.py",
        """import subprocess, sys
open("include/inner.h", "w").write("#define N 12")
subprocess.run(sys.argv[1:])""",
    )
    project.script(f'env.Shader("fx/user.comp", front_end={[sys.executable, "editor.py", *GLSLC]})')
    assert project.scons(status=2) == []
    assert "include/inner.h: error: this file changed during the build" in project.output


def test_includes_that_swap_their_names(project):
    project.write("fx/user.comp", shader("N", '#include "x.h"\n#undef N\n#include "y.h"'))
    project.write("include/x.h", "#define N 1")
    project.write("more/y.h", "#define N 2")
    project.script(f'env.Append(SHADERPATH=["#more"])\n{ALL}')
    project.scons()
    (project.folder / "include/x.h").rename(project.folder / "include/y.h")
    (project.folder / "more/y.h").rename(project.folder / "more/x.h")
    assert (project.scons(), "= 1;" in project.read(USER[0])) == (USER, True)


def test_includes_written_by_the_script_or_as_an_undeclared_output(project):
    project.write("fx/user.comp", shader("N + M", '#include "inner.h"\n#include "configured.h"'))
    project.script("""import os, pathlib
VariantDir("variant", "fx", duplicate=False)
os.makedirs("variant", exist_ok=True)
pathlib.Path("variant/configured.h").write_text("#define M 100")
write = lambda target, source, env: pathlib.Path("fx/inner.h").write_text("#define N 5") and None
nodes = env.Shader("variant/user.comp")
env.Depends(nodes, env.Command("stamp", [], [write, Touch("$TARGET")]))""")
    project.scons()
    assert "= 105;" in project.read(USER[0])
