"""`shadercc watch`: its events, and the failures that it survives."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from shadercc.cli import main
from tests.support.builds.projects import ROOT
from tests.support.builds.shader_projects import (
    NATIVE,
    is_running,
    shader,
    wait_for,
)
from tests.support.builds.watching import (
    TARGETS,
    USER,
    Watch,
    jobs,
    paths,
    save,
    watched_project,
    watching,
)
from tests.support.samples.hostile_sources import GREEDY

pytest.importorskip("watchfiles")
pytestmark = [pytest.mark.usefixtures("shaderc"), pytest.mark.skipif(os.name != "posix", reason="signals")]


@pytest.fixture
def project(tmp_path, monkeypatch):
    return watched_project(tmp_path, monkeypatch)


def test_an_edit_rebuilds_its_users_alone_in_a_warm_worker(project):
    with watching(project) as watch:
        first, times = jobs(project), project._times()
        save(project, "include/inner.h", "#define N 12")
        common = {"kind": "code", "source": "fx/user.comp", "program": None, "stage": "compute"}
        assert watch.event() == {
            "event": "change",
            "changed": ["include/inner.h"],
            "outputs": [
                {"path": path, "target": target, **common, "entry_point": None, "variant": {}}
                for path, target in zip(USER, ["spirv", "mobile"], strict=True)
            ],
            "errors": [],
            "warnings": [],
            "failing": [],
        }
        assert "= 12;" in project.read(USER[1])
        assert {name for name, time in project._times().items() if times[name] != time} == set(USER)
        later = jobs(project)[len(first) :]
        assert {(pid in dict(first), file) for pid, file in later} == {(True, "fx/user.comp")}

        save(project, "fx/loner.comp", shader(1))  # the same content is no change
        project.write("fx/notes.txt", "nor is a file that nothing reads")
        project.write("fx/.#loner.comp", "nor an editor's own")
        save(project, "include/inner.h", "#define N 12 // a comment")
        event = watch.event()
        assert (event["changed"], event["outputs"]) == (["include/inner.h"], [])


def test_it_gives_the_paths_and_bytes_of_compile_and_of_the_builders(project, tmp_path):
    project.write("fx/deep/er.comp", shader(3))
    project.write("fx/header.glsl", "not a shader")
    with watching(project) as watch:
        save(project, "include/inner.h", "#define N 12")
        watch.event()
    watched, built = project.outputs(), project.copy(tmp_path / "built")
    built.script('env.Shader([Glob("fx/*.comp"), "fx/deep/er.comp"])')
    built.scons()
    shutil.rmtree("out")
    assert main(["compile", "fx", *TARGETS, "-I", "include", "-o", "out"]) == 0
    assert watched == built.outputs() == project.outputs()


def test_programs_variants_and_the_native_step(project):
    project.write("native.py", NATIVE)
    project.write("p/a.vert", "#version 450\nlayout(location = 0) out float v; void main() { v = 1; }")
    fragment = "#version 450\nlayout(location = 0) in {} v; layout(location = 0) out float o;\n"
    fragment += "void main() {{ o = v.x * K * {}; }}"
    project.write("p/a.frag", fragment.format("float", 2))
    native = f"mobile:native={[sys.executable, 'native.py', '{source}', '{output}']}"
    with watching(project, "p", "--program", "pbr", "--variant", "K=0.5,3", "--option", native) as watch:
        save(project, "p/a.frag", fragment.format("float", 7))
        outputs = watch.event()["outputs"]
        assert {(each["program"], each["stage"]) for each in outputs} == {("pbr", "fragment")}
        assert [(each["path"], each["variant"]) for each in outputs if each["kind"] == "native"] == [
            (f"out/mobile/p/pbr/a.frag.K-{value}.bin", {"K": value}) for value in ("0.5", "3")
        ]
        save(project, "p/a.frag", fragment.format("vec2", 7))
        event = watch.event()
        assert (event["outputs"], event["failing"]) == ([], ["p/a.frag", "p/a.vert"])
        save(project, "p/a.frag", fragment.format("float", 666))
        assert "not allowed" in watch.event()["errors"][0]["message"]


def test_errors_and_warnings_are_data_and_leave_the_last_good_outputs(project):
    project.write("fx/loner.comp", shader("nothing"))
    with watching(project) as watch:
        assert "fx/loner.comp:4: error: 'nothing'" in project.read("log")
        good = project.outputs()
        save(project, "include/inner.h", "\n#error no")
        event = watch.event()
        error = event["errors"][0]
        assert (error["file"], error["line"], error["sources"]) == ("include/inner.h", 2, ["fx/user.comp"])
        assert (event["failing"], project.outputs()) == (["fx/loner.comp", "fx/user.comp"], good)
        save(project, "include/inner.h", "#extension GL_none : warn\n#define N 13")
        event = watch.event()
        assert (paths(event), event["errors"], event["failing"]) == (USER, [], ["fx/loner.comp"])
        assert "GL_none" in event["warnings"][0]["message"]


def test_an_include_that_grows_past_the_limit_is_an_error_to_survive(project):
    with watching(project) as watch:
        save(project, "include/inner.h", " " * (17 << 20))
        assert "larger than 16 MiB" in watch.event()["errors"][0]["message"]
        save(project, "include/inner.h", "#define N 13")
        assert watch.until(13)["failing"] == []


def test_an_output_that_cannot_be_written_is_an_error_to_survive(project):
    with watching(project) as watch:
        shutil.rmtree("out/mobile")
        project.write("out/mobile", "in the way")
        save(project, "include/inner.h", "#define N 12")
        assert watch.event()["failing"] == ["fx/user.comp"]
        (project.folder / "out/mobile").unlink()
        save(project, "include/inner.h", "#define N 13")
        assert watch.until(13)["failing"] == []


def test_a_compiler_that_passes_the_memory_limit(project):
    with watching(project, "fx", "--memory-limit", "150") as watch:
        save(project, "fx/user.comp", GREEDY)
        assert "more than 150 MiB" in watch.event()["errors"][0]["message"]
        save(project, "fx/user.comp", shader(2))
        watch.until(2)


def test_a_compiler_that_crashes_or_hangs(project):
    with watching(project, "fx", "--timeout", "5") as watch:
        for comment, cause in (("// crash", "crashed"), ("// wait", "no result in 5 s")):
            save(project, "fx/user.comp", shader(1, comment))
            assert cause in watch.event()["errors"][0]["message"]
        save(project, "fx/user.comp", shader(2))
        watch.until(2)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("is_busy", [False, True])
def test_a_signal_ends_it_and_its_workers(project, number, is_busy):
    with watching(project, "fx", "--progress", "1000") as watch:
        if is_busy:
            save(project, "fx/user.comp", shader(1, "// wait"))
            wait_for((project.folder / "waiting").exists)
        (os.killpg if number == signal.SIGINT else os.kill)(watch.process.pid, number)
        assert (watch.process.wait(60), watch.line(), project.read("log")) == (0, "it has ended", "")
    assert not any(is_running(pid) for pid, _ in jobs(project))


def test_lines_for_people(project):
    watch = Watch(project, ["fx/loner.comp", "-t", "wgsl", "-o", "out"])
    try:
        assert watch.line() == "watching: 1 built, 0 failed, 2 files written\n"
        save(project, "fx/loner.comp", shader(2))
        assert watch.line() == "fx/loner.comp: 1 built, 0 failed, 1 file written\n"
    finally:
        watch.process.terminate()
        watch.process.wait(60)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.comp -t wgsl -o out", "absent.comp"),
        ("fx -t wgls -o out", "did you mean 'wgsl'"),
        ("fx -t wgsl -o fx/user.comp", "writes into a folder"),
        ("fx -t wgsl -o out --depfile d", "no --depfile"),
    ],
)
def test_a_wrong_call_ends_it(project, arguments, cause):
    assert (Watch(project, arguments.split()).process.wait(60), cause in project.read("log")) == (2, True)


def test_without_watchfiles(project, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "watchfiles", None)
    assert main(["watch", "fx", "-t", "wgsl", "-o", "out"]) == 2
    assert 'pip install ".[watch]"' in capsys.readouterr().err


def test_compile_loads_neither_extra_and_refuses_a_folder_without_shaders(project, capsys):
    script = (
        "import sys, shadercc.cli as c; c.main('compile fx/loner.comp -t wgsl'.split()); print(*sys.modules)"
    )
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    loaded = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split()
    assert [each for each in loaded if "watch" in each or "cluster" in each] == []
    assert main(["compile", "include", "-t", "wgsl", "-o", "out"]) == 2
    assert "no file in include" in capsys.readouterr().err
