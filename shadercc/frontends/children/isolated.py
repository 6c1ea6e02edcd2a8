"""Runs a front end's library in a child process, which later compilations reuse."""

from shadercc.errors import MissingToolError
from shadercc.frontends.children.limits import Limits
from shadercc.frontends.children.process import Children
from shadercc.frontends.children.start import FRONT_END_WORKER
from shadercc.frontends.logs import Compiled
from shadercc.frontends.programs import commands
from shadercc.frontends.recipe import Recipe
from shadercc.sources.file_system import FileSystem

children = Children(FRONT_END_WORKER)


def preprocessed_text(recipe: Recipe, data: bytes, files: FileSystem, limits: Limits) -> bytes | None:
    text: bytes | None = children.run(("preprocessed_text", recipe, data), recipe.file, files, limits)
    return text


def compile_source(recipe: Recipe, data: bytes, files: FileSystem, limits: Limits) -> Compiled:
    """Runs `dispatch.compile_source` in a child. A crash or an exceeded limit is a ShaderError."""
    if isinstance(recipe.front_end, tuple):  # a command is a process of its own
        return commands.compile_source(recipe, files.read, None, limits.seconds)
    try:
        compiled: Compiled = children.run(("compile_source", recipe, data), recipe.file, files, limits)
    except MissingToolError:
        children.stop_idle()  # the caller may fix its environment, which only a new child would see
        raise
    return compiled
