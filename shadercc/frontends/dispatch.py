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
    includes = Includes(recipe.include_path, read)
    compiled: Compiled = library(recipe.front_end).compile_source(recipe, data, includes)
    if recipe.front_end == "shaderc" and (recipe.language == "hlsl" or recipe.keeps_only_names):
        from shadercc.frontends.shaderc_output import mended  # plain GLSL starts before the grammar is loaded

        return mended(compiled, recipe)
    return compiled


def identity(tool: FrontEnd, environment: commands.Environment = None) -> str | None:
    """Changes with the build of a library or a program. None if it is not installed."""
    try:
        return (
            commands.identity(tool, environment) if isinstance(tool, tuple) else str(library(tool).identity())
        )
    except MissingToolError:
        return None
