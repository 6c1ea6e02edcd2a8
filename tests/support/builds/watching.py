"""Runs `shadercc watch` as a process, and reads its events."""

import json
import os
import queue
import subprocess
import sys
import threading
from contextlib import contextmanager

from tests.support.builds.projects import Project
from tests.support.builds.shader_projects import (
    run_at_start,
    shader,
)

TARGETS = ["-t", "spirv", "-t", "mobile=essl310"]
USER = ["out/spirv/fx/user.comp.spv", "out/mobile/fx/user.comp.glsl"]
# A worker does as a source's comment says. Each notes its process, and each job its file.
SABOTAGE = """import os, sys, time
if "shadercc.engine.workers.worker" in sys.orig_argv:
    from shadercc.engine.workers import jobs
    def run(job, files, run=jobs.run):
        print(os.getpid(), job.recipe.file, file=open("jobs", "a"), flush=True)
        text = job.files[job.recipe.file]
        if b"// crash" in text: os.abort()
        while b"// wait" in text and not os.path.exists("go"): open("waiting", "w").close(); time.sleep(0.01)
        return run(job, files)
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


def watched_project(tmp_path, monkeypatch):
    """Returns a project whose workers obey SABOTAGE, and makes its folder the current one."""
    project = Project(tmp_path / "a project größe")
    project.write("fx/user.comp", shader("N", '#include "outer.h"'))
    project.write("fx/loner.comp", shader(1))
    project.write("include/outer.h", '#include "inner.h"')
    project.write("include/inner.h", "#define N 11")
    run_at_start(project, tmp_path, SABOTAGE)
    monkeypatch.chdir(project.folder)
    monkeypatch.delenv("SHADERCLUSTER", raising=False)
    return project
