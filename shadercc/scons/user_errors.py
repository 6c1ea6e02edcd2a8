"""Reports a script's mistake in one line, with its location, as SCons reports those that it finds itself."""

import os
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import TracebackType
from typing import Any

import SCons.Script

from shadercc.errors import OptionError, ShaderError, messages_of
from shadercc.garbage import making_lasting_objects


@cache
def install_error_reporter() -> None:
    """Wraps the function with which SCons prints an exception that a script has not caught.

    Raising SCons's UserError would need no wrapper. But SCons would name our frame and not the script's, and
    `Target` and `Variants`, which know nothing of SCons, could not use it.
    """
    scripts = SCons.Script._SConscript
    with_frames: Any = getattr(scripts, "SConscript_exception", None)  # an SCons without it never calls ours

    def report(*arguments: Any) -> None:
        error = sys.exception()
        if isinstance(error, ShaderError) and not SCons.Script.Main.print_stacktrace:
            own = messages_of(error)[0].location.file
            sys.stderr.write(f"scons: *** {_caller(error.__traceback__)}{error if own else error.cause}\n")
        else:
            with_frames(*arguments)

    scripts.SConscript_exception = report


def _caller(frames: TracebackType | None) -> str:
    """Returns the script's file and line from which the package was entered, as a message's prefix."""
    ours, theirs = (sys.modules[each].__path__[0] + os.sep for each in ("shadercc", "SCons"))
    location = ""
    while frames and not (file := frames.tb_frame.f_code.co_filename).startswith(ours):
        location = location if file.startswith(theirs) else f"{file}:{frames.tb_lineno}: "
        frames = frames.tb_next
    return location


def lazy_method(name: str, usage: str, module: str, function: str) -> Callable[..., Any]:
    """Returns an environment's method that is imported on first use. Its errors start with its name."""

    def method(*arguments: Any, **keywords: Any) -> Any:
        try:
            with making_lasting_objects():
                return getattr(import_module(module), function)(*arguments, **keywords)
        except OptionError as error:
            raise OptionError(f"env.{name}: {error.cause}") from error
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # so the arguments did fit
                raise
            raise OptionError(f"the arguments do not fit env.{name}({usage})") from error

    return method
