"""The child process of `isolated.py`. Its argument, if any, is a source that it is likely to be given."""

import re
import sys
from contextlib import suppress

from shadercc.errors import ShaderError
from shadercc.frontends.children.loop import Handler, serve
from shadercc.garbage import collect_garbage_rarely
from shadercc.sources.file_system import read_disk


def _prepare() -> Handler:
    for file in sys.argv[1:]:
        _build_tables(file)
    from shadercc.frontends import dispatch

    return lambda task, files: getattr(dispatch, task[0])(task[1], task[2], files)


def _build_tables(file: str) -> None:
    """Has glslang build its tables for the file's GLSL version, which is most of one shader's time."""
    with suppress(ShaderError, OSError):  # the real compilation reports them
        if version := re.search(rb"#version \d+( es)?", read_disk(file) or b""):
            from shadercc.frontends import shaderc

            shaderc.compile_text(f"{version[0].decode()}\nvoid main() {{}}", "vertex")


if __name__ == "__main__":
    collect_garbage_rarely()
    serve(_prepare)
