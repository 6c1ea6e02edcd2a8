"""Reports a wrong call of a builder as SCons reports its own, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from SCons.Errors import UserError

from shadercc.errors import OptionError


@contextmanager
def as_user_error(builder: str) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        raise UserError(f"env.{builder}: {error.cause}") from None
