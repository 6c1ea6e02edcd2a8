"""Starts the front ends' process, so that it gets ready while the rest of the command is imported."""

from collections.abc import Sequence
from itertools import pairwise

from shadercc.frontends import isolated
from shadercc.frontends.recipe import language_of

_MOST_FILES = 15  # more go to a pool, whose workers run the front ends themselves


def warm_front_end(arguments: Sequence[str]) -> None:
    """A wrong guess at the sources only wastes some time on another core."""
    words = [word for before, word in pairwise(arguments) if before not in ("-o", "--output")]
    files = [each for each in words if not each.startswith("-") and language_of(each, b"") != "spirv"]
    if 0 < len(files) <= _MOST_FILES and not any(each.startswith(("-j", "--jobs")) for each in words):
        isolated.children.start(files[0])
