"""Adds the builders and their construction variables to an environment."""

import sys
from typing import Any

from shadercc.frontends.dispatch import identity
from shadercc.frontends.recipe import checked_language, front_end_for
from shadercc.scons.context import stop_on_signals
from shadercc.scons.settings import defaults, front_ends, warn_of_misspelt
from shadercc.scons.user_errors import install_error_reporter, lazy_method
from shadercc.scons.workspace import command_environment

# Each method's positional arguments, module and function.
METHODS = {
    "Shader": ("sources, ...", "shaders", "shader"),
    "ShaderProgram": ("name, sources, ...", "shaders", "shader_program"),
    "ShaderPack": ("file, nodes, ...", "bundles", "shader_pack"),
    "ShaderHeader": ("file, nodes, ...", "bundles", "shader_header"),
    "HasShaderFrontEnd": ("language", "tool", "has_front_end"),
}


def add_builders(env: Any) -> None:
    """Loads the tool. Only this, and not an import, changes anything in SCons's process."""
    warn_of_misspelt(env.Dictionary())
    env.SetDefault(**defaults())
    for name, (usage, module, function) in METHODS.items():
        env.AddMethod(lazy_method(name, usage, f"shadercc.scons.{module}", function), name)
    install_error_reporter()
    stop_on_signals()
    _escape_unprintable_names()


def _escape_unprintable_names() -> None:
    """Keeps a name that a pipe's code page lacks from stopping the build on Windows.

    It lasts for the run, since SCons itself prints our files' names when it cleans or retrieves them.
    """
    if sys.platform == "win32" and (reconfigure := getattr(sys.stdout, "reconfigure", None)):
        reconfigure(errors="backslashreplace")


def has_front_end(env: Any, language: str) -> bool:
    tool = front_end_for(checked_language(language), front_ends(env, None).get(language))
    return not tool or identity(tool, command_environment(env)) is not None
