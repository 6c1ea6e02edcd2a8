"""Reports a script's mistake in one line, with its place, as SCons reports those that it finds itself."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from types import TracebackType
from typing import Any

import SCons.Script

from shadercc.errors import OptionError, ShaderError, messages_of


def report_briefly() -> None:
    """`Target(...)` may fail before there is an environment, so this hooks SCons's last resort.

    Its UserError would do without a hook, but it names our own frame, and no script could catch ours.
    """
    scripts = SCons.Script._SConscript
    at_length: Any = getattr(scripts, "SConscript_exception", None)  # an SCons without it never calls ours

    def report(*arguments: Any) -> None:
        error = sys.exception()
        if isinstance(error, ShaderError) and not SCons.Script.Main.print_stacktrace:
            own = messages_of(error)[0].location.file
            sys.stderr.write(f"scons: *** {_caller(error.__traceback__)}{error if own else error.cause}\n")
        else:
            at_length(*arguments)

    scripts.SConscript_exception = report


def _caller(frames: TracebackType | None) -> str:
    """The user's line from which the package was entered."""
    ours, theirs = (sys.modules[each].__path__[0] + os.sep for each in ("shadercc", "SCons"))
    place = ""
    while frames and not (file := frames.tb_frame.f_code.co_filename).startswith(ours):
        place = place if file.startswith(theirs) else f"{file}:{frames.tb_lineno}: "
        frames = frames.tb_next
    return place


def late_method(name: str, usage: str, module: str, function: str) -> Callable[..., Any]:
    """For an environment. It is imported when it is first called, and its errors start with its name."""

    def method(*arguments: Any, **keywords: Any) -> Any:
        try:
            return getattr(import_module(module), function)(*arguments, **keywords)
        except OptionError as error:
            raise OptionError(f"env.{name}: {error.cause}") from error
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # so the arguments did fit
                raise
            raise OptionError(f"the arguments do not fit env.{name}({usage})") from error

    return method
