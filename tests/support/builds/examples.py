"""A copy of examples/ that a test can build."""

import shutil

from tests.support.builds.projects import ROOT, Project


def examples_in(folder):
    for name in ("examples", "site_scons"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("build", ".sconsign*"))
    shutil.copy(ROOT / "SConstruct", folder)
    return Project(folder)


def left_out(project):
    return [line for line in project.output.splitlines() if line.startswith("Left out")]
