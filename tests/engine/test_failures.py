"""A failure takes with it only what needs it, and nothing stale or lost comes of it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from tests.scons.test_incremental import NATIVE, WITH_NATIVE, on_posix, shader
from tests.support.projects import ROOT, Project

pytestmark = pytest.mark.usefixtures("shaderc")

POINTS = "#version 450\nlayout(location = 0) out vec4 o; void main() { o = vec4(gl_PointCoord, 0, 1); }"
BAD_WITH_A = shader("\n#if A\nnonsense +\n#endif\nB")
VARIANTS = 'variants=Variants({"A": [0, 1], "B": [1, 2, 3, 4]})'
with_and_without_files = pytest.mark.parametrize("out", ['"#out"', "None"])


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path / "project")
    project.write("a.comp", shader(111))
    monkeypatch.chdir(project.folder)
    return project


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


@pytest.mark.parametrize("decider", ["content", "make", "timestamp-match", "content-timestamp"])
def test_every_decider_sees_an_edit_that_keeps_its_time_and_settles(project, decider):
    project.script(f'env.Decider("{decider}")\nenv.ShaderPack("build/a.pack", env.Shader("a.comp"))')
    for value, written in (("111", 5), ("222", 3), ("222 /* a remark */", 0)):
        project.write("a.comp", shader(value))
        os.utime("a.comp", (1e9, 1e9) if written else (4e9, 4e9))
        assert len(project.scons()) == written
        assert (project.scons(), "up to date" in project.output) == ([], True)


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


def test_actions_that_a_script_adds_are_part_of_the_step(project):
    project.script(
        """nodes = env.Shader("a.comp", targets="mobile")
def stamp(target, source, env):
    print("// stamp", source[0], file=open(str(target[0]), "a"))
    return int("fail" in ARGUMENTS)
env.AddPostAction(nodes, stamp)
env.ShaderPack("build/a.pack", nodes)"""
    )
    for _ in range(2):
        project.scons("fail=1", status=2)
    project.scons()
    assert project.read("out/mobile/a.comp.glsl").count("// stamp a.comp") == 1
    assert b"// stamp" in Path("build/a.pack").read_bytes()
    assert (project.scons(), "up to date" in project.output) == ([], True)


def test_ignore_keeps_a_shader_out_of_the_default_build(project):
    project.script('for each in env.Shader("a.comp"): env.Ignore(each.dir, each)')
    assert project.scons() == []


def test_another_configuration_keeps_the_outputs_in_its_own_folder(project):
    project.script('env.Shader("a.comp", SHADEROUT="#out/" + ARGUMENTS["name"])')
    first = project.scons("name=debug")
    project.scons("name=release")
    assert set(first) < project.outputs().keys()


def test_warnings_come_back_from_the_cache_folder(project, tmp_path):
    project.write("a.vert", "#version 450\nvoid main() { gl_PointSize = 2; }")
    project.script(f'CacheDir({str(tmp_path / "cache")!r})\nenv.Shader("a.vert")', '["wgsl"]')
    project.scons()
    other = project.copy(tmp_path / "other")
    other.scons()
    assert ("Retrieved" in other.output, "point size" in other.output) == (True, True)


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
def test_bad_entries_in_a_folder_stop_nothing_and_are_counted(project, capfd):
    project.write("fx/good.comp", shader(1))
    Path("fx/dangling.comp").symlink_to("nowhere")
    os.mkfifo("fx/pipe.comp")
    assert main(["compile", "fx", "-t", "wgsl", "-o", "out", "--progress=0"]) == 1
    assert "1 built, 0 unchanged, 2 failed" in capfd.readouterr().err
    assert "out/wgsl/fx/good.comp.wgsl" in project.outputs()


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


def test_names_that_mean_something_to_scons_are_just_names(project):
    names = ["#a.comp", "$b.comp", "-c.comp", "${d}.comp", "e=f.comp", "[g].comp", "#h/$i/j.comp"]
    for name in names:
        project.write(name, shader(1))
    project.script(f'env.ShaderPack("build/a.pack", env.Shader([Dir(".").File("./" + e) for e in {names}]))')
    assert {f"out/spirv/{each}.spv" for each in names} < set(project.scons())
    assert (project.scons(), "up to date" in project.output) == ([], True)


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


def test_without_loose_files_packs_and_headers_have_the_same_bytes(project, tmp_path):
    project.write("native.py", NATIVE)
    project.write("a.comp", shader("A + B"))
    project.script(
        f'nodes = env.Shader("a.comp", {VARIANTS}, SHADEROUT=ARGUMENTS.get("out"))\n'
        'env.ShaderPack("build/a.pack", nodes)\n'
        'env.ShaderPack("build/some.pack", nodes.select(variant={"A": 1}, kind="native"))\n'
        'env.ShaderHeader("build/a.h", nodes)',
        WITH_NATIVE,
    )
    loose = project.copy(tmp_path / "loose")
    loose.scons("out=out")
    assert project.scons("-j2") == ["build/a.h", "build/a.pack", "build/some.pack"]
    assert project.outputs().items() < loose.outputs().items()
    assert (project.scons(), "up to date" in project.output) == ([], True)
    project.write("a.comp", shader("A - B"))
    assert project.scons() == ["build/a.pack", "build/some.pack"]
    shutil.rmtree(".shadercc")
    assert project.scons() == []


@pytest.mark.parametrize("target", ["glsl450", "essl310"])
def test_stages_that_are_built_apart_never_share_an_opengl_slot(target):
    def slot(set, binding, declaration, use):
        text = f"#version 450\nlayout(set = {set}, binding = {binding}) uniform {declaration};"
        module = shadercc.loads(f"{text} void main() {{ gl_Position = {use}; }}", file="a.vert")
        return shadercc.translate(module, target).reflection.resources[0].slots[0].binding

    for resource, run in ((("U { vec4 u; }", "u"), 8), (("sampler2D t", "texture(t, vec2(0))"), 16)):
        slots = [slot(set, binding, *resource) for set in range(3) for binding in (0, 1, run - 1)]
        assert (slots[:3], len({*slots})) == ([0, 1, run - 1], 9)
        with pytest.raises(shadercc.UnsupportedError, match="build the stages as one program"):
            slot(0, run, *resource)
