"""Reads the attribute `[WaveSize]`, which neither front end puts into its SPIR-V."""

import re

from shadercc.frontends.hlsl.declarations import PreprocessedHlsl
from shadercc.frontends.recipe import Recipe

_NUMBER = re.compile(r"\(*(\d{1,3})[uU]?\)*")


def wave_sizes(declared: PreprocessedHlsl, recipe: Recipe) -> tuple[tuple[str, str], ...]:
    """Returns the name of each entry point that has the attribute, with its arguments.

    The name is empty unless the module is a library.
    """
    found = {
        function.result.name: ", ".join(map(_plain, "".join(arguments).split(",")))
        for function in (declared.source.functions if declared.may_have_wave_size else ())
        for name, arguments in function.result.attributes.items()
        if name.lower() == "wavesize"
    }
    if not recipe.compiled_stage:
        return tuple(found.items())
    return tuple(("", size) for name, size in found.items() if name == (recipe.entry_point or "main"))


def _plain(argument: str) -> str:
    return number[1] if (number := _NUMBER.fullmatch(argument)) else argument
