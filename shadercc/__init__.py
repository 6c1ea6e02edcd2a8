"""The shader pipeline for SCons. What this module exports is the whole public interface."""

from typing import Any

from shadercc.api import Module, Result, load, loads, translate
from shadercc.build.variants import Variants
from shadercc.errors import OptionError, ShaderError, UnsupportedError
from shadercc.package.pack import Pack, reader_folder
from shadercc.reflect.model import Reflection
from shadercc.targets.target import Target

__version__ = "0.1.0"
__all__ = [
    "Module",
    "OptionError",
    "Pack",
    "Reflection",
    "Result",
    "ShaderError",
    "Target",
    "UnsupportedError",
    "Variants",
    "generate",
    "load",
    "loads",
    "reader_folder",
    "translate",
]


def generate(env: Any) -> None:
    """The SCons tool: `Environment(tools=["default", shadercc.generate])`."""
    from shadercc.scons.tool import add_builders

    add_builders(env)
