"""Small projects of compute shaders, and stand-ins for the programs that their builds run."""

import os
import subprocess
import sys
import time

import pytest

from tests.support.builds.projects import ROOT, Project

on_posix = pytest.mark.skipif(os.name != "posix", reason="it sends signals")

HEAD = "#version 450\nlayout(binding = 0) buffer Data { int d[8]; };\n"
USER = ["out/mobile/fx/user.comp.glsl", "out/spirv/fx/user.comp.spv"]
ALL = 'nodes = env.Shader(Glob("fx/*.comp"))\n'
VARIANTS = 'variants=Variants({"A": [0, 1], "B": [1, 2, 3, 4]})'
GLSLC = ["glslc", "-I{include}", "{source}", "-o", "{output}"]
# Stands in for a native compiler. With HANG in the environment, it creates the file "hanging" and waits.
NATIVE = """import os, pathlib, sys, time
source, output, *rest = sys.argv[1:]
text = pathlib.Path(source).read_text()
if "666" in text:
    sys.exit(f"{source}(3,1): error X3000: that number is not allowed")
if os.environ.get("HANG"):
    pathlib.Path("hanging").touch()
    time.sleep(100)
pathlib.Path(output).write_text(" ".join(rest) + text)
"""
WITH_NATIVE = f"""["spirv", Target("essl310", name="mobile", native_suffix="obj",
    native=[{sys.executable!r}, "native.py", "{{source}}", "{{output}}", "{{profile}}:{{entry}}"])]"""


def shader(value, includes=""):
    """Returns a compute shader that stores the value of an expression."""
    return f"{HEAD}{includes}\nvoid main() {{ d[0] = {value}; }}"


def project_with_includes(folder):
    """Returns a project in which fx/user.comp has nested includes, and fx/loner.comp has none."""
    project = Project(folder)
    project.write("fx/user.comp", shader("N", '#include "outer.h"\n#if 0\n#include "absent.h"\n#endif'))
    project.write("fx/loner.comp", shader(1))
    project.write("include/outer.h", '#include "inner.h"')
    project.write("include/inner.h", "#define N 11")
    project.write("native.py", NATIVE)
    project.script(ALL)
    return project


def project_with_one_shader(tmp_path, monkeypatch):
    """Returns a project that has only a.comp, and makes its folder the current one."""
    project = Project(tmp_path / "project")
    project.write("a.comp", shader(111))
    monkeypatch.chdir(project.folder)
    return project


def run_at_start(project, tmp_path, code):
    """Has every Python process of the project's builds run this code as it starts."""
    Project(tmp_path).write("site/sitecustomize.py", code)
    project.environment = {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), str(ROOT)])}


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")
