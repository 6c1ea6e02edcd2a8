"""A project folder, in which Python for Windows runs under Wine."""

import os
import string
import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.support.builds.projects import ROOT, Project
from tests.support.shaders import kernel

WINDOWS = ROOT / ".tools/windows"
needs_wine = pytest.mark.skipif(not WINDOWS.is_dir(), reason="no Python for Windows; tests/run installs it")
SLANG = "RWStructuredBuffer<int> d;\n{}\n[numthreads(1, 1, 1)] void main() {{ d[0] = {}; }}\n"


def on_windows(path):
    return f"Z:{path}".replace("/", "\\")


PYTHON = on_windows(WINDOWS / "python/python.exe")
NINJA = on_windows(WINDOWS / "python/Lib/site-packages/bin/ninja.exe")


class WindowsProject(Project):
    def start_python(self, *arguments, stderr=subprocess.PIPE, **settings):
        return subprocess.Popen(
            [ROOT / "tests/windows/python", *arguments], cwd=self.folder, env=os.environ | self.environment,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, **settings,
        )  # fmt: skip

    def start(self, *arguments):
        return self.start_python("-m", "SCons", "-Q", *arguments, stderr=subprocess.STDOUT, encoding="cp1252")

    def python(self, *arguments, status=0):
        """Returns standard output as bytes, and keeps standard error as text in `output`."""
        process = self.start_python(*arguments)
        printed, errors = process.communicate(timeout=200)
        self.output = errors.decode(errors="replace")
        assert (process.returncode, "Traceback" in self.output) == (status, False), (self.output, printed)
        return printed

    def shadercc(self, *arguments, status=0):
        return self.python("-m", "shadercc", *arguments, status=status)

    def customize(self, code):
        """Has every Python process run this code as it starts."""
        self.write("site/Python311/site-packages/usercustomize.py", code)
        self.environment["PYTHONUSERBASE"] = on_windows(self.folder / "site")

    @contextmanager
    def holding(self, name):
        """Has another Windows process keep a file open, until the block ends or `release` appears."""
        code = (
            "import os, sys, time\nfile = open(sys.argv[1], 'rb')\nprint(flush=True)\n"
            "while not os.path.exists('release'): time.sleep(0.01)\nfile.close()"
        )
        with self.start_python("-c", code, name) as holder:
            try:
                assert holder.stdout.readline(), holder.stderr.read()
                yield
            finally:
                self.write("release", "")
        (self.folder / "release").unlink()


@contextmanager
def drive(folder):
    """Gives a folder a letter that no other test is using."""
    folder.mkdir()
    for letter in string.ascii_lowercase[3:-1]:
        with suppress(FileExistsError):
            (link := WINDOWS / f"prefix/dosdevices/{letter}:").symlink_to(folder)
            break
    try:
        yield letter.upper()
    finally:
        link.unlink()


def number_shader(number=7, include=None):
    """Returns assembly for a compute shader that stores a number."""
    return kernel(f"OpStore %at_0 %int_{number}", f'#include "{include}"' if include else "")
