"""Builds that are stopped or killed, and workers that crash or hang."""

import os
import random
import signal
import time
from pathlib import Path

import pytest

from tests.support.builds.shader_projects import (
    ALL,
    USER,
    WITH_NATIVE,
    is_running,
    on_posix,
    project_with_includes,
    run_at_start,
    shader,
    wait_for,
)

pytestmark = pytest.mark.usefixtures("shaderc")


@pytest.fixture
def project(tmp_path):
    return project_with_includes(tmp_path / "a $project größe")


@on_posix
def test_stopping_a_build_stops_its_commands(project):
    project.script('env.Shader("fx/loner.comp")', WITH_NATIVE)
    project.environment = {"HANG": "1"}
    build = project.start()
    wait_for((project.folder / "hanging").exists)
    build.terminate()
    assert "Traceback" not in build.communicate(timeout=60)[0]


@on_posix
def test_edit_kill_and_revert(project):
    project.script(ALL, WITH_NATIVE)
    project.scons()
    clean = project.outputs()
    project.write("include/inner.h", "#define N 22")  # the outputs keep their sizes
    project.environment = {"HANG": "1"}
    with project.start(start_new_session=True) as build:
        wait_for((project.folder / "hanging").exists)
        os.killpg(build.pid, signal.SIGKILL)
    assert "= 22;" in project.read(USER[0])
    project.write("out/spirv/fx/.shadercc-0123456789ab-7f.tmp", "as if it was killed while writing")
    project.environment = {}
    project.write("include/inner.h", "#define N 11")
    project.scons()
    assert project.outputs() == clean


@on_posix
def test_a_kill_at_any_moment(project):
    for number in range(12):
        project.write(f"fx/more{number}.comp", shader("N", '#include "inner.h"'))
    project.scons()
    clean, chance = project.outputs(), random.Random(1)
    for count in (0, 1, 4, 9):
        project.write("include/inner.h", f"#define N {20 + count}")
        with project.start("-j2") as build:
            for _ in range(count):
                build.stdout.readline()
            time.sleep(chance.uniform(0, 0.02))
            build.kill()
        project.write("include/inner.h", "#define N 11")
        project.scons("-j2")
        assert project.outputs() == clean


# A worker that meets "crash" or "hang" in a file's name does so. Each notes its process.
SABOTAGE = """import os, sys, time
if "shadercc.engine.workers.worker" in sys.orig_argv:
    from shadercc.engine.workers import jobs
    def run(job, files, run=jobs.run):
        open(f"pid-{os.getpid()}", "w").close()
        if "crash" in job.recipe.file: os.abort()
        if "hang" in job.recipe.file: open("hanging", "w").close(); time.sleep(100)
        return run(job._replace(files={}), files)
    jobs.run = run
"""


@pytest.fixture
def sabotaged(project, tmp_path):
    run_at_start(project, tmp_path, SABOTAGE)
    return project


def workers(project):
    return [int(each.name.removeprefix("pid-")) for each in project.folder.glob("pid-*")]


def test_workers_live_long_and_ask_for_files_that_they_lack(sabotaged):
    for number in range(10):
        sabotaged.write(f"fx/more{number}.comp", shader(number))
    sabotaged.scons("-j2")
    assert (len(workers(sabotaged)), "= 11;" in sabotaged.read(USER[0])) == (2, True)


def test_a_worker_that_crashes_or_hangs_fails_only_its_shader(sabotaged):
    sabotaged.write("fx/crash.comp", shader(1))
    sabotaged.write("fx/hang.comp", shader(1))
    sabotaged.script(
        'env.Shader(["fx/crash.comp", "fx/loner.comp", "fx/user.comp"])\n'
        'env.Shader("fx/hang.comp", SHADERTIMEOUT=2)'
    )
    assert {Path(name).name.split(".")[0] for name in sabotaged.scons("-k", status=2)} == {"user", "loner"}
    assert "fx/crash.comp: error: the compiler crashed" in sabotaged.output
    assert "fx/hang.comp: error: the compiler gave no result in 2 s" in sabotaged.output


@on_posix
@pytest.mark.parametrize("how", ["Ctrl-C", "interrupt", "kill"])
def test_stopping_leaves_no_traceback_and_no_process(sabotaged, how):
    sabotaged.write("fx/hang.comp", shader(1))
    # A shell that runs this in the background would have the signal ignored.
    build = sabotaged.start(
        "-j2", start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_for((sabotaged.folder / "hanging").exists)
    (os.killpg if how == "Ctrl-C" else os.kill)(build.pid, signal.SIGKILL if how == "kill" else signal.SIGINT)
    output = build.communicate(timeout=30)[0]
    assert (build.returncode != 0, "Traceback" in output, "crashed" in output) == (True, False, False), output
    wait_for(lambda: not any(map(is_running, workers(sabotaged))))
