"""`shadercc watch`, as a process whose files are edited under it."""

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from shadercc.cli import main
from tests.scons.test_incremental import NATIVE, is_running, shader, wait_for
from tests.support.hostile_sources import GREEDY
from tests.support.projects import ROOT, Project

pytest.importorskip("watchfiles")
pytestmark = [pytest.mark.usefixtures("shaderc"), pytest.mark.skipif(os.name != "posix", reason="signals")]

TARGETS = ["-t", "spirv", "-t", "mobile=essl310"]
USER = ["out/spirv/fx/user.comp.spv", "out/mobile/fx/user.comp.glsl"]
# A worker does as a source's comment says. Each notes its process, and each job its file.
SABOTAGE = """import os, sys, time
if "shadercc.engine.workers.worker" in sys.orig_argv:
    from shadercc.engine.workers import jobs
    def run(job, ask, run=jobs.run):
        print(os.getpid(), job.recipe.file, file=open("jobs", "a"), flush=True)
        text = job.files[job.recipe.file]
        if b"// crash" in text: os.abort()
        while b"// wait" in text and not os.path.exists("go"): open("waiting", "w").close(); time.sleep(0.01)
        return run(job, ask)
    jobs.run = run
"""


class Watch:
    def __init__(self, project, arguments):
        self.project, self._lines = project, queue.SimpleQueue()
        with (project.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "shadercc", "watch", *arguments], cwd=project.folder, text=True,
                env={**os.environ, **project.environment}, stdout=subprocess.PIPE, stderr=log,
                stdin=subprocess.PIPE, start_new_session=True,
            )  # fmt: skip
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self.process.stdin.close()
        self._lines.put("it has ended")

    def line(self):
        return self._lines.get(timeout=60)

    def event(self):
        line = self.line()
        assert line.startswith("{"), self.project.read("log")
        return json.loads(line)

    def until(self, value, output=USER[1]):
        """For edits in several steps, which may give several lines."""
        while True:
            event = self.event()
            if output in paths(event) and f"= {value};" in self.project.read(output):
                return event


def watching(project, *arguments):
    return following(project, *(arguments or ["fx"]), *TARGETS, "-I", "include", "-o", "out")


@contextmanager
def following(project, *arguments):
    watch = Watch(project, [*arguments, "--json"])
    try:
        assert watch.event() == {"event": "ready"}
        yield watch
        watch.process.terminate()
        assert (watch.process.wait(60), "Traceback" in project.read("log")) == (0, False), project.read("log")
    finally:
        watch.process.kill()
        watch.process.wait()


def paths(event):
    return [each["path"] for each in event["outputs"]]


def jobs(project):
    return [line.split() for line in project.read("jobs").splitlines()]


def save(project, name, text):
    project.write(f"{name}~", text)
    (project.folder / f"{name}~").replace(project.folder / name)


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path / "a project größe")
    project.write("fx/user.comp", shader("N", '#include "outer.h"'))
    project.write("fx/loner.comp", shader(1))
    project.write("include/outer.h", '#include "inner.h"')
    project.write("include/inner.h", "#define N 11")
    Project(tmp_path).write("site/sitecustomize.py", SABOTAGE)
    project.environment = {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), str(ROOT)])}
    monkeypatch.chdir(project.folder)
    monkeypatch.delenv("SHADERCLUSTER", raising=False)
    return project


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


@pytest.mark.parametrize("place", ["fx/later/x.h", "../outside/not/yet/later/x.h"])
def test_an_include_in_a_folder_that_is_not_there_yet(project, place):
    project.write("fx/user.comp", shader("N", '#include "later/x.h"'))
    with watching(project, "fx/user.comp", "-I", "../outside/not/yet") as watch:
        for value in (5, 6):
            save(project, place, f"#define N {value}")
            assert watch.until(value)["changed"] == [place]


def test_a_shadowing_include_comes_and_goes(project):
    with watching(project) as watch:
        save(project, "fx/outer.h", "#define N 20")
        assert watch.until(20)["changed"] == ["fx/outer.h"]
        (project.folder / "fx/outer.h").unlink()
        assert watch.until(11)["changed"] == ["fx/outer.h"]


@pytest.mark.parametrize("name", ["fx/user.comp", "include/inner.h", "include", "fx"])
def test_deleted_and_restored(project, name):
    with watching(project, "fx/user.comp") as watch:
        (project.folder / name).rename("away")
        assert watch.event()["failing"] == ["fx/user.comp"]
        (project.folder / "away").rename(name)
        assert watch.event()["failing"] == []
        save(project, "include/inner.h", "#define N 12")
        watch.until(12)


def test_a_folder_that_is_replaced_as_by_a_checkout(project):
    with watching(project) as watch:
        for value in (12, 13):
            shutil.rmtree("include")
            project.write("include/outer.h", f"#define N {value}")
            watch.until(value)


def test_links_to_files_and_folders(project):
    for version in (1, 2):
        project.write(f"../v{version}/real.h", f"#define N {version}")
        (project.folder / f"../v{version}/outer.h").symlink_to("real.h")
    (project.folder / "current").symlink_to("../v1")
    with watching(project, "fx", "-I", "current") as watch:
        save(project, "../v1/real.h", "#define N 7")
        assert watch.until(7)["changed"] == ["current/outer.h"]
        (project.folder / "next").symlink_to("../v2")
        (project.folder / "next").replace("current")
        watch.until(2)
        save(project, "../v2/real.h", "#define N 8")
        watch.until(8)


def test_shaders_come_into_a_folder_and_go(project):
    project.write("fx/caf\udce9.txt", "a name that is not UTF-8")
    with watching(project, ".") as watch:  # which holds the outputs too
        save(project, "fx/new/deep/one.comp", shader(4))
        assert watch.until(4, "out/mobile/fx/new/deep/one.comp.glsl")["changed"] == ["fx/new/deep/one.comp"]
        (project.folder / "fx/caf\udce9.txt").unlink()
        save(project, "fx/new/deep/one.comp", "wrong")
        assert watch.event()["failing"] == ["fx/new/deep/one.comp"]
        shutil.rmtree("fx/new")
        event = watch.event()
        assert (event["changed"], event["errors"], event["failing"]) == (["fx/new/deep/one.comp"], [], [])
    assert not [name for name in project.outputs() if "/out/" in name]


def test_an_empty_folder_is_worth_watching(project):
    (project.folder / "empty").mkdir()
    with watching(project, "empty") as watch:
        save(project, "empty/a.comp", shader(4))
        watch.until(4, "out/mobile/empty/a.comp.glsl")


def test_a_save_in_two_steps_is_one_change(project):
    source = project.folder / "fx/user.comp"
    with watching(project) as watch:
        with source.open("w") as file:
            time.sleep(0.02)
            file.write(shader(2))
        assert paths(watch.event()) == USER
        source.rename("fx/user.comp~")
        time.sleep(0.02)
        source.write_text(shader(3))
        assert (paths(watch.event()), "= 3;" in project.read(USER[1])) == (USER, True)
        source.write_text("")
        assert watch.event()["failing"] == ["fx/user.comp"]


def test_an_edit_during_a_rebuild_to_a_file_not_yet_watched(project):
    project.write("../new/x.h", "#define N 1")
    with watching(project) as watch:
        save(project, "fx/user.comp", shader("N", '#include "../../new/x.h" // wait'))
        wait_for((project.folder / "waiting").exists)
        project.write("../new/x.h", "#define N 2")
        project.write("go", "")
        assert [watch.event()["changed"] for _ in range(2)] == [["fx/user.comp"], ["../new/x.h"]]
        assert "= 2;" in project.read(USER[1])


def test_a_burst_of_edits_ends_with_the_last_and_no_output_is_ever_half_written(project):
    with watching(project) as watch:
        for value in range(100, 200):
            project.write("include/inner.h", f"#define N {value}")
            assert project.read(USER[1]).endswith("}\n")
            time.sleep(0.003)
        watch.until(199)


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
    assert [each for each in loaded if "watch_" in each or "cluster" in each or each == "watchfiles"] == []
    assert main(["compile", "include", "-t", "wgsl", "-o", "out"]) == 2
    assert "no file in include" in capsys.readouterr().err
