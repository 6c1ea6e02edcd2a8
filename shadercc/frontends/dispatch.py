"""Hands a source to its front end. Each is imported only when it is needed."""

from importlib import import_module
from types import ModuleType

from shadercc.errors import MissingToolError
from shadercc.frontends import commands
from shadercc.frontends.logs import Compiled
from shadercc.frontends.recipe import FrontEnd, Recipe
from shadercc.spirv.includes import Includes, Reader


def library(name: str) -> ModuleType:
    return import_module(f"shadercc.frontends.{name}")


def checked_front_end(value: object) -> FrontEnd | None:
    if value is None or isinstance(value, str):
        return value
    return commands.checked_command(value, commands.FRONT_END_PLACEHOLDERS, "a front end")


def compile_source(recipe: Recipe, data: bytes, read: Reader) -> Compiled:
    if isinstance(recipe.front_end, tuple):
        return commands.compile_source(recipe, read)
    name = "slang_hlsl" if (recipe.language, recipe.front_end) == ("hlsl", "slang") else recipe.front_end
    compiled: Compiled = library(name).compile_source(recipe, data, Includes(recipe.include_path, read))
    return compiled


def identity(tool: FrontEnd, environment: commands.Environment = None) -> str | None:
    """Changes with the build of a library or a program. None if it is not installed."""
    try:
        return (
            commands.identity(tool, environment) if isinstance(tool, tuple) else str(library(tool).identity())
        )
    except MissingToolError:
        return None
