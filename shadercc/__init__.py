"""The shader pipeline for SCons. What this module exports is the whole public interface."""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` would delay the start of a front end's process
if TYPE_CHECKING:
    from typing import Any

    from shadercc.api import Module, Result, load, loads, translate
    from shadercc.engine.plans.variants import Variants
    from shadercc.errors import OptionError, ShaderError, UnsupportedError
    from shadercc.package.pack.reader import Pack, reader_folder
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
# Each is imported when it is first used: a build with nothing to do never needs the compiler.
_MODULES = {
    **dict.fromkeys(("Module", "Result", "load", "loads", "translate"), "api"),
    **dict.fromkeys(("OptionError", "ShaderError", "UnsupportedError"), "errors"),
    **dict.fromkeys(("Pack", "reader_folder"), "package.pack.reader"),
    "Reflection": "reflect.model",
    "Target": "targets.target",
    "Variants": "engine.plans.variants",
}

if not TYPE_CHECKING:  # or a type checker would take any name for one of ours

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'shadercc' has no attribute '{name}'")
        return globals().setdefault(name, getattr(import_module(f"shadercc.{_MODULES[name]}"), name))


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def generate(env: "Any") -> None:
    """The SCons tool: `Environment(tools=["default", shadercc.generate])`."""
    from shadercc.scons.tool import add_builders

    add_builders(env)
