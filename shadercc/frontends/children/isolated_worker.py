"""The child process of `isolated.py`. Its argument, if any, is a source that it is likely to be given."""

import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

from shadercc.frontends.children.pipes import take_pipes
from shadercc.garbage import collect_garbage_rarely

_START_OF_SOURCE = 1 << 16  # bytes in which to look for the #version line


def _main() -> None:
    collect_garbage_rarely()
    pipes = take_pipes()
    builder = _start_building_tables(sys.argv[1]) if sys.argv[1:] else None
    # These are imported while the tables are built.
    from shadercc.frontends import dispatch
    from shadercc.frontends.children.loop import serve

    def prepare() -> Callable[..., object]:
        if builder:
            dispatch.library("shaderc")
            builder.join()
        return lambda task, files: getattr(dispatch, task[0])(task[1], task[2], files)

    serve(pipes, prepare)


def _start_building_tables(file: str) -> Thread | None:
    """Has glslang build its tables for the file's GLSL version, which is most of one shader's time."""
    with suppress(OSError), open(file, "rb") as source:  # noqa: PTH123  # pathlib is slow to import
        words = source.read(_START_OF_SOURCE).partition(b"#version ")[2].split(None, 2)
        if words and words[0].isdigit():
            from shadercc.frontends.libraries import libshaderc

            return libshaderc.start_building_tables(words[0] + b" es" * (words[1:2] == [b"es"]))
    return None  # the real compilation reports whatever is wrong


if __name__ == "__main__":
    _main()
