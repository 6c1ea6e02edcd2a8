"""Reports a wrong call of a builder as SCons reports its own, with the script's line and no traceback."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from SCons.Errors import UserError

from shadercc.errors import OptionError


@contextmanager
def as_user_error(builder: str) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        # SCons would name only the deepest frame that is not its own, which is this one.
        scripts = [each for each in traceback.extract_stack() if each.name == "<module>"]
        where = f"{scripts[-1].filename}:{scripts[-1].lineno}: " if scripts else ""
        raise UserError(f"{where}env.{builder}: {error.cause}") from None
