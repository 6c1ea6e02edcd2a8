"""Has glslang build its tables, most of one shader's time, while the rest of the command is imported."""

import re
import threading
from collections.abc import Sequence
from contextlib import suppress

from shadercc.errors import ShaderError
from shadercc.frontends import shaderc
from shadercc.frontends.recipe import stage_of
from shadercc.spirv.includes import read_disk

_MOST_FILES = 4  # more may go to workers, which have their own tables


def warm_front_end(arguments: Sequence[str]) -> None:
    """A wrong guess at the sources only wastes some time on another core."""
    files = [each for each in arguments if stage_of(each)]
    if 0 < len(files) <= _MOST_FILES:
        threading.Thread(target=_compile_nothing, args=(files[0],)).start()


def _compile_nothing(file: str) -> None:
    with suppress(ShaderError, OSError):  # the real compilation reports them
        if version := re.search(rb"#version \d+( es)?", read_disk(file) or b""):
            shaderc.compile_text(f"{version[0].decode()}\nvoid main() {{}}", "vertex")
