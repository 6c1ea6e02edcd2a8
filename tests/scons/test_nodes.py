"""What scripts may do with the nodes that the builders declare."""

import os
import shutil
from pathlib import Path

import pytest

import shadercc
from tests.support.builds.shader_projects import (
    NATIVE,
    VARIANTS,
    WITH_NATIVE,
    project_with_one_shader,
    shader,
)

pytestmark = pytest.mark.usefixtures("shaderc")

CODE = "out/mobile/a.comp.glsl"


@pytest.fixture
def project(tmp_path, monkeypatch):
    return project_with_one_shader(tmp_path, monkeypatch)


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
    assert any(b"// stamp" in each.code for each in shadercc.Pack("build/a.pack"))
    assert (project.scons(), "up to date" in project.output) == ([], True)


def test_ignore_keeps_a_shader_out_of_the_default_build(project):
    project.script('for each in env.Shader("a.comp"): env.Ignore(each.dir, each)')
    assert project.scons() == []


def test_names_that_mean_something_to_scons_are_just_names(project):
    names = ["#a.comp", "$b.comp", "-c.comp", "${d}.comp", "e=f.comp", "[g].comp", "#h/$i/j.comp"]
    for name in names:
        project.write(name, shader(1))
    project.script(f'env.ShaderPack("build/a.pack", env.Shader([Dir(".").File("./" + e) for e in {names}]))')
    assert {f"out/spirv/{each}.spv" for each in names} < set(project.scons())
    assert (project.scons(), "up to date" in project.output) == ([], True)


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


@pytest.mark.parametrize("decider", ["content", "make", "timestamp-match", "content-timestamp"])
def test_every_decider_sees_an_edit_that_keeps_its_time_and_settles(project, decider):
    project.script(f'env.Decider("{decider}")\nenv.ShaderPack("build/a.pack", env.Shader("a.comp"))')
    for value, written in (("111", 5), ("222", 3), ("222 /* a remark */", 0)):
        project.write("a.comp", shader(value))
        os.utime("a.comp", (1e9, 1e9) if written else (4e9, 4e9))
        assert len(project.scons()) == written
        assert (project.scons(), "up to date" in project.output) == ([], True)


named_before_or_not = pytest.mark.parametrize("before", ["", f"File({CODE!r})", f"Entry({CODE!r})"])


def test_a_side_effect_belongs_to_the_steps_that_make_the_files(project):
    """SCons runs no two actions at once that have one side effect, and cleans it with their targets."""
    project.write("b.comp", shader(2))
    project.script(
        """import os, time
def exclusive(target, source, env):
    os.mkdir("busy")
    time.sleep(0.5)
    os.rmdir("busy")
    print(source[0], file=open("log", "a"))
for name in ("a.comp", "b.comp"):
    nodes = env.Shader(name)
    env.AddPreAction(nodes[0], exclusive)
    env.SideEffect("log", nodes[-1])"""
    )
    project.scons("-j2", "out")
    assert sorted(project.read("log").split()) == ["a.comp", "b.comp"]
    assert (project.scons("-j2", "out"), "Translating" in project.output) == ([], False)


@named_before_or_not
def test_an_output_may_be_named_before_it_is_declared(project, before):
    copy = f'env.Command("build/copy", {CODE!r}, Copy("$TARGET", "$SOURCE"))'
    calls = [
        'env.ShaderPack("build/a.pack", env.Shader("a.comp").select(target="mobile", kind="code"))',
        copy,
    ]
    project.script("\n".join([before, 'CacheDir("cache")', *(reversed(calls) if before else calls)]))
    assert {CODE, "build/copy", "build/a.pack"} < set(project.scons("-j2", "build"))
    project.scons("-q", "build")
    project.write("a.comp", shader("typo"))
    assert project.scons("-k", "build/copy", status=2) == []
    project.write("a.comp", shader(222))
    assert ("build/copy" in project.scons("build/copy"), "222" in project.read("build/copy")) == (True, True)
    project.scons()
    project.write(CODE, "damaged")
    assert (project.scons(), project.read(CODE)) == ([CODE], project.read("build/copy"))
    assert (project.scons(), "up to date" in project.output) == ([], True)
    project.scons("-c")
    assert project.outputs() == {}


@named_before_or_not
def test_what_a_script_says_of_an_output_applies_to_its_step(project, before):
    project.write("note", "1")
    project.script(
        f"""{before}
{f"env.Depends({CODE!r}, 'note')" * bool(before)}
env.Shader("a.comp")
env.Depends({CODE!r}, "note")
env.Requires({CODE!r}, env.Command("build/first", [], Touch("$TARGET")))
env.AddPostAction({CODE!r}, lambda target, source, env: print("afterwards"))
if "always" in ARGUMENTS: env.AlwaysBuild({CODE!r})"""
    )
    assert ("build/first" in project.scons("out/spirv"), "afterwards" in project.output) == (True, True)
    project.scons()
    for note, arguments, has_run in (("1", [], False), ("2", [], True), ("2", ["always=1"], True)):
        project.write("note", note)
        project.scons(*arguments)
        assert ("Translating" in project.output) == has_run


@pytest.mark.parametrize("target", ['"build/a.pack"', 'File("build/a.pack")'])
def test_a_pack_is_restored_whole_and_never_written_in_place(project, target):
    project.script(f'CacheDir("cache")\nenv.ShaderPack({target}, env.Shader("a.comp"))')
    pack = Path("build/a.pack")
    project.scons()
    first = pack.read_bytes()
    for arguments in ([], ["--cache-disable"]):
        pack.write_bytes(first.swapcase())
        assert (project.scons(*arguments), pack.read_bytes()) == (["build/a.pack"], first)
        project.scons("-q")
    project.write("a.comp", shader(222))
    project.scons()
    project.write("a.comp", shader(111))
    os.link(pack, "in use")
    project.scons()
    assert ("Packing" in project.output, pack.read_bytes()) == (False, first)
    assert Path("in use").read_bytes() != first
