"""Starts the front ends' process, so that it gets ready while the rest of the command is imported."""

import os
from collections.abc import Sequence
from itertools import pairwise

from shadercc.frontends.children.start import FRONT_END_WORKER, start_child

_MOST_FILES = 15  # more go to a pool, whose workers run the front ends themselves


def warm_front_end(words: Sequence[str]) -> None:
    """Starts the process if the arguments, which begin with the command's name, seem to name sources.

    A wrong guess only wastes some work.
    """
    files = [word for before, word in pairwise(words) if not before.startswith("-") and _may_be_source(word)]
    if 0 < len(files) <= _MOST_FILES and not any(each.startswith(("-j", "--jobs")) for each in words):
        started = start_child(FRONT_END_WORKER, files[0])
        from shadercc.frontends.children import isolated  # only now, or the child would start that much later

        isolated.children.adopt(started)


def _may_be_source(word: str) -> bool:
    return not word.lower().endswith((".spv", ".spvasm")) and os.path.isfile(word)  # noqa: PTH113
