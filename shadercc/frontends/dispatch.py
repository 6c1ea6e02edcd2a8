"""Passes a source to its front end. Each front end is imported only when it is needed."""

from importlib import import_module
from types import ModuleType

from shadercc.errors import MissingToolError, ShaderError
from shadercc.frontends.logs import Compiled
from shadercc.frontends.preparing import prepared
from shadercc.frontends.programs import commands
from shadercc.frontends.recipe import FrontEnd, Recipe
from shadercc.sources.file_system import FileSystem
from shadercc.sources.includes import Includes


def library(name: str) -> ModuleType:
    return import_module(f"shadercc.frontends.{name}")


def checked_front_end(value: object) -> FrontEnd | None:
    if value is None or isinstance(value, str):
        return value
    return commands.checked_command(value, commands.FRONT_END_PLACEHOLDERS, "a front end")


def compile_source(recipe: Recipe, data: bytes, files: FileSystem) -> Compiled:
    if isinstance(recipe.front_end, tuple):
        return commands.compile_source(recipe, files.read)
    recipe, data, files = prepared(recipe, data, files)
    includes = Includes(recipe.include_path, files)
    try:
        compiled: Compiled = _library_for(recipe).compile_source(recipe, data, includes)
    except ShaderError as error:
        if recipe.language == "glsl":
            library("opengl.compiling").raise_if_only_opengl_takes(error, recipe, data, includes)
        raise
    if recipe.moved_bindings:
        from shadercc.frontends.moved_bindings import with_moved_bindings  # which loads the grammar

        return compiled._replace(binary=with_moved_bindings(compiled.binary, recipe))
    return compiled


def can_preprocess(recipe: Recipe) -> bool:
    """Whether the preprocessed text determines the module.

    With debug info it does not, since that quotes the source and its comments.
    """
    return (
        isinstance(recipe.front_end, str)
        and recipe.language in ("glsl", "opengl", "hlsl")
        and not recipe.debug_info
    )


def preprocessed_text(recipe: Recipe, data: bytes, files: FileSystem) -> bytes | None:
    """Returns the preprocessed source, or None if the preprocessor has messages, which compiling reports."""
    try:
        recipe, data, files = prepared(recipe, data, files)
        text: bytes | None = _library_for(recipe).preprocessed_text(
            recipe, data, Includes(recipe.include_path, files)
        )
    except ShaderError:
        return None
    return text


def _library_for(recipe: Recipe) -> ModuleType:
    if recipe.language == "opengl":
        return library("opengl.compiling")
    return library(
        "slang_hlsl" if (recipe.language, recipe.front_end) == ("hlsl", "slang") else str(recipe.front_end)
    )


def identity(tool: FrontEnd, environment: commands.Environment = None) -> str | None:
    """Returns a checksum that identifies the build of a library or program, or None if it is missing."""
    try:
        return (
            commands.identity(tool, environment) if isinstance(tool, tuple) else str(library(tool).identity())
        )
    except MissingToolError:
        return None
