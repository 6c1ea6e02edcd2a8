"""A failure affects only what depends on it, and leaves nothing stale or lost."""

import os
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from tests.support.builds.shader_projects import (
    NATIVE,
    VARIANTS,
    WITH_NATIVE,
    on_posix,
    project_with_one_shader,
    shader,
)

pytestmark = pytest.mark.usefixtures("shaderc")

POINTS = "#version 450\nlayout(location = 0) out vec4 o; void main() { o = vec4(gl_PointCoord, 0, 1); }"
BAD_WITH_A = shader("\n#if A\nnonsense +\n#endif\nB")
with_and_without_files = pytest.mark.parametrize("out", ['"#out"', "None"])


@pytest.fixture
def project(tmp_path, monkeypatch):
    return project_with_one_shader(tmp_path, monkeypatch)


@with_and_without_files
def test_a_target_that_refuses_blocks_only_what_needs_it(project, out):
    project.write("a.frag", POINTS)
    project.script(
        f'nodes = env.Shader("a.frag", SHADEROUT={out})\n'
        'for each in ("spirv", "wgsl"): env.ShaderPack(f"build/{each}.pack", nodes, targets=each)',
        '["spirv", "wgsl"]',
    )
    assert "build/spirv.pack" in project.scons("build/spirv.pack")
    assert "error" not in project.output
    Path("build/spirv.pack").unlink()
    assert project.scons("-k", "-j2", status=2) == ["build/spirv.pack"]
    assert project.output.count("[target wgsl]") == project.output.count("scons: ***") == 1


def test_variants_that_fail_block_only_what_needs_them_and_are_named_by_what_they_share(project):
    project.write("a.comp", BAD_WITH_A)
    project.script(
        f'env["SHADERPROGRESS"] = 0\nnodes = env.Shader("a.comp", {VARIANTS})\n'
        'env.Install("build", nodes.select(target="spirv", kind="code"))'
    )
    shipped = [each for each in project.scons("-k", "-j2", status=2) if each.startswith("build")]
    assert shipped == [f"build/a.comp.A-0+B-{each}.spv" for each in "1234"]
    assert "A=1 B=3 and 1 more, which all have A=1;" in project.output
    assert "4 built, 0 unchanged, 4 failed" in project.output
    project.scons("out/spirv/a.comp.A-0+B-1.spv")
    project.scons("out/spirv/a.comp.A-1+B-1.spv", status=2)


def test_a_variant_that_fails_in_one_stage_writes_none_of_its_stages(project):
    project.write("p.vert", "#version 450\nvoid main() {}")
    project.write("p.frag", "#version 450\nvoid main() { float x = 1 / A; int[A] y; }")
    assert main(["compile", "p.vert", "p.frag", "--program=p", "--variant=A=0,1", "-twgsl", "-oout"]) == 1
    assert {each.split(".")[2] for each in project.outputs()} == {"A-1"}


def test_the_code_needs_no_native_compiler_and_the_summary_counts_one_that_fails(project):
    project.write("native.py", NATIVE)
    project.write("a.comp", shader("A * B * 666"))
    project.script(f'env["SHADERPROGRESS"] = 0\nenv.Shader("a.comp", {VARIANTS})', WITH_NATIVE)
    project.scons("out/mobile/a.comp.A-1+B-1.glsl")
    assert "Compiling" not in project.output
    assert len(project.scons("-k", status=2)) == 7
    assert "7 built, 0 unchanged, 1 failed" in project.output


@with_and_without_files
def test_ignored_errors_are_errors_again_in_the_next_build(project, out):
    project.script(
        f'CacheDir("cache")\nenv.ShaderPack("build/a.pack", env.Shader("a.comp", SHADEROUT={out}))'
    )
    project.scons()
    project.write("a.comp", shader("typo"))
    assert project.scons("-i", "--cache-force") == project.scons(status=2) == []
    project.write("a.comp", shader(222))
    project.scons()
    assert b"222" in shadercc.Pack("build/a.pack").find("a.comp", "compute", {}, "mobile").code


@on_posix
def test_what_a_killed_build_made_of_a_reverted_edit_is_made_again(project):
    project.script(
        """import os
copy = env.Install("build", env.Shader("a.comp").select(target="mobile", kind="code"))
last = env.Command("build/last", copy, Copy("$TARGET", "$SOURCE"))
env.Command("end", last, lambda target, source, env: ARGUMENTS and os.kill(os.getpid(), 9) or 0)"""
    )
    project.scons()
    clean = project.outputs()
    project.write("a.comp", shader(222))
    project.scons("die=1", status=-9)
    project.write("a.comp", shader(111))
    project.scons("out")
    project.scons()
    assert project.outputs() == clean


def test_warnings_come_back_from_the_cache_folder(project, tmp_path):
    extension = "#extension GL_EXT_debug_printf : require"
    project.write("a.vert", f'#version 450\n{extension}\nvoid main() {{ debugPrintfEXT("here"); }}')
    project.script(f'CacheDir({str(tmp_path / "cache")!r})\nenv.Shader("a.vert")', '["wgsl"]')
    project.scons()
    other = project.copy(tmp_path / "other")
    other.scons()
    assert ("Retrieved" in other.output, "debug printf" in other.output) == (True, True)


@on_posix
def test_bad_entries_in_a_folder_stop_nothing_and_are_counted(project, capfd):
    project.write("fx/good.comp", shader(1))
    Path("fx/dangling.comp").symlink_to("nowhere")
    os.mkfifo("fx/pipe.comp")
    assert main(["compile", "fx", "-t", "wgsl", "-o", "out", "--progress=0"]) == 1
    assert "1 built, 0 unchanged, 2 failed" in capfd.readouterr().err
    assert "out/wgsl/fx/good.comp.wgsl" in project.outputs()


def test_two_builds_write_one_folder(project):
    project.script(f'env.Shader("a.comp", {VARIANTS})', '["spirv", "wgsl", "glsl450"]')
    for value in (5, 6, 7):
        project.write("a.comp", shader(f"{value}000 + A * 10 + B"))
        builds = [project.start(), project.start()]
        assert [(each.communicate()[0], each.returncode)[1] for each in builds] == [0, 0]
        assert (len(project.outputs()), f"{value}014i" in project.read("out/wgsl/a.comp.A-1+B-4.wgsl")) == (
            48,
            True,
        )
