"""A project folder, built by real scons."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
ENVIRONMENT = """import shadercc
from shadercc import Target, Variants
env = Environment(tools=[shadercc.generate], SHADERPATH=["#include"], SHADEROUT="#out", SHADERPROGRESS=None,
    SHADERTARGETS={})
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.environment = {}

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def script(self, calls, targets='["spirv", Target("essl310", name="mobile")]'):
        self.write("SConstruct", ENVIRONMENT.format(targets) + calls)

    def start(self, *arguments, **settings):
        command = [sys.executable, "-m", "SCons", "-Q", *arguments]
        environment = {**os.environ, "PYTHONPATH": str(ROOT), **self.environment}
        return subprocess.Popen(
            command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            encoding="utf-8", **settings,
        )  # fmt: skip

    def scons(self, *arguments, status=0):
        """Returns the files that the build wrote."""
        before, build = self._times(), self.start(*arguments)
        self.output = build.communicate(timeout=200)[0]
        assert (build.returncode, "Traceback" in self.output) == (status, False), self.output
        return sorted(name for name, time in self._times().items() if before.get(name) != time)

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def outputs(self):
        return {name: (self.folder / name).read_bytes() for name in self._times()}

    def copy(self, folder):
        """Copies the sources, and none of the outputs, to a new project."""
        shutil.copytree(
            self.folder, folder, ignore=shutil.ignore_patterns("out", "variant", ".sconsign*", ".shadercc")
        )
        return Project(folder)

    def _times(self):
        outputs = (each for folder in ("out", "build") for each in (self.folder / folder).rglob("*"))
        return {
            each.relative_to(self.folder).as_posix(): each.stat().st_mtime_ns
            for each in outputs
            if each.is_file()
        }
