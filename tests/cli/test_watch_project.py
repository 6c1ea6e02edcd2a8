"""`shadercc watch` with an SConstruct, with a game that says what it draws, and with edits during a build."""

import json
import os
import shutil

import pytest

from shadercc.cli import main
from tests.support.builds.projects import Project
from tests.support.builds.shader_projects import (
    shader,
    wait_for,
)
from tests.support.builds.watching import (
    USER,
    following,
    paths,
    save,
    watched_project,
    watching,
)

pytest.importorskip("watchfiles")
pytestmark = [pytest.mark.usefixtures("shaderc"), pytest.mark.skipif(os.name != "posix", reason="signals")]

SCRIPT = """import settings
Export("env")
SConscript("fx/SConscript", variant_dir="variant", duplicate=False)
nodes = env.Shader("many.comp", variants=Variants({"A": settings.VALUES}, filter=lambda v: v["A"] != 2),
    target_options={"mobile": {"strip_names": "strip" in ARGUMENTS}})
env.ShaderPack("build/many.pack", nodes)
env.ShaderPack("build/mapped.pack", nodes, compress=False)
env.ShaderHeader("build/many.h", nodes)
"""
SUBSCRIPT = """Import("env")
env.Shader(Glob("*.comp"))
env.Command("made.h", "seed", Copy("$TARGET", "$SOURCE"))"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    return watched_project(tmp_path, monkeypatch)


@pytest.fixture
def scripted(project):
    project.script(SCRIPT)
    project.write("settings.py", "VALUES = [1, 2, 3]")
    project.write("many.comp", shader("A + 100"))
    project.write("fx/SConscript", SUBSCRIPT)
    project.write("fx/seed", "#define M 40")
    project.write("jobs", "")
    return project


def as_scons_gives(project, tmp_path, *arguments):
    shutil.rmtree(tmp_path / "clean", ignore_errors=True)
    clean = project.copy(tmp_path / "clean")
    shutil.rmtree(clean.folder / "build")
    clean.scons(*arguments)
    return clean.outputs() == project.outputs()


def until(watch, path):
    while path not in paths(event := watch.event()):
        pass
    return event


def test_it_builds_all_that_the_scripts_declare(scripted, tmp_path):
    with following(scripted, "--scons", "strip=1") as watch:
        assert as_scons_gives(scripted, tmp_path, "strip=1")
        save(scripted, "many.comp", shader("A + 200"))
        event = watch.event()
        assert [each["kind"] for each in event["outputs"]] == ["code"] * 4 + ["pack"] * 2
        assert as_scons_gives(scripted, tmp_path, "strip=1")
        save(scripted, "many.comp", shader("typo"))
        event = watch.event()
        assert (event["outputs"], event["failing"]) == ([], ["many.comp"])


def test_it_reads_the_scripts_again_when_they_or_what_they_read_change(scripted, tmp_path):
    with following(scripted) as watch:
        save(scripted, "settings.py", "VALUES = [3, 4] # and no longer 1")
        assert until(watch, "out/spirv/many.comp.A-4.spv")["changed"] == ["settings.py"]
        save(scripted, "fx/new.comp", shader(5))
        until(watch, "out/spirv/fx/new.comp.spv")
        save(scripted, "fx/SConscript", "env.Shader(")
        assert "SyntaxError" in watch.event()["errors"][0]["message"]
        save(scripted, "fx/SConscript", SUBSCRIPT.replace('"*.comp")', '"*.comp"), defines={"d": "e"}'))
        until(watch, USER[1])
        assert as_scons_gives(scripted, tmp_path)


def test_a_script_that_rewrites_what_it_reads_is_not_run_again_for_that(scripted):
    scripted.write("count", "")
    scripted.script(
        'text = open("count").read()\nopen("count", "w").write(text + "x")\nenv.Shader("fx/loner.comp")'
    )
    with following(scripted) as watch:
        for value in (7, 8):
            save(scripted, "fx/loner.comp", shader(value))
            watch.event()
    assert scripted.read("count") == "x"


def test_a_local_file_may_come_to_hide_one_in_a_repository(project, tmp_path):
    Project(tmp_path / "shared").write("far.comp", shader(1))
    project.script(f'Repository({str(tmp_path / "shared")!r})\nenv.Shader("far.comp")')
    with following(project) as watch:
        save(project, "far.comp", shader(2))
        watch.until(2, "out/mobile/far.comp.glsl")


def test_it_has_scons_make_generated_includes(scripted):
    with following(scripted) as watch:
        save(scripted, "fx/user.comp", shader("M", '#include "made.h"'))
        watch.until(40)
        save(scripted, "fx/seed", "#define M 41")
        watch.until(41)


@pytest.mark.parametrize(("arguments", "cause"), [([], "No SConstruct"), (["-twgsl"], "has the settings")])
def test_a_wrong_call_without_files_ends_it(project, capfd, monkeypatch, arguments, cause):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert main(["watch", *arguments]) == 2
    assert cause in capfd.readouterr().err


def test_the_variants_that_a_game_draws_come_first(project):
    project.write("p.vert", "#version 450\nlayout(location = 0) out float v; void main() { v = A; }")
    fragment = """#version 450
layout(location = 0) in float v; layout(location = 0) out float o;
#if A == 1
layout(binding = 0) uniform sampler2D other;
#endif
layout(set = 1, binding = 0) uniform sampler2D t;
void main() {{ o = texture(t, vec2(v + A + {})).x; }}"""
    project.write("p.frag", fragment.format(10))
    with watching(project, "p.vert", "p.frag", "--program", "p", "--variant", "A=1,2,3,4") as watch:
        for request, errors in (
            ("nonsense", 1),
            (json.dumps({"drawing": [{"variant": {"A": 3}, "target": "mobile"}]}), 0),
        ):
            print(request, file=watch.process.stdin, flush=True)
            assert len(watch.event()["errors"]) == errors
        save(project, "p.frag", fragment.format(20))
        first, rest = watch.event(), watch.event()
        assert (paths(first), first["complete"]) == (["out/mobile/p/p.frag.A-3.glsl"], False)
        # It had its final slots, though only another variant declares the texture that moves them.
        assert (len(paths(rest)), paths(first)[0] in paths(rest), "complete" in rest) == (7, False, False)


def test_a_newer_edit_cancels_a_build_that_would_not_end(project):
    with watching(project) as watch:
        save(project, "fx/user.comp", shader(21) + "// wait")
        wait_for((project.folder / "waiting").exists)
        save(project, "fx/user.comp", shader(22))
        event = watch.event()
        assert (paths(event), event["errors"], "= 22;" in project.read(USER[1])) == (USER, [], True)


def test_scons_removes_the_orphans_that_only_watch_wrote(project):
    project.script('env.Shader(Glob("fx/*.comp"))')
    with following(project):
        pass
    assert len(project.outputs()) == 8
    project.write("out/mobile/fx/loner.comp.glsl", "edited by hand")
    (project.folder / "fx/loner.comp").unlink()
    project.scons()
    assert [each for each in project.outputs() if "loner" in each] == ["out/mobile/fx/loner.comp.glsl"]
    assert set(USER) < project.outputs().keys()
