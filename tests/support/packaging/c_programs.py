"""Compiles and runs C programs that include a project's generated headers."""

import subprocess

from tests.support.native import tool

COMPILERS = [
    (name, *flags)
    for name in ("gcc", "clang")
    for flags in (("-xc", "-std=c99"), ("-xc", "-std=c11"), ("-xc++",))
]
FLAGS = ("-Wall", "-Wextra", "-Werror", "-pedantic")


def compiled_and_run(project, source, compiler=COMPILERS[0]):
    project.write("main.c", source.rstrip() + "\n")
    program = str(project.folder / "main")
    tool(*compiler, *FLAGS, f"-I{project.folder / 'out'}", str(project.folder / "main.c"), "-o", program)
    return subprocess.run([program], capture_output=True, check=True).stdout
