"""The standard streams, which may be closed, broken or in another encoding."""

import errno
import os
import sys
from io import TextIOWrapper


def prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    # On Windows a pipe would get the system's code page, which cannot spell every path.
    encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # A name may have characters that the terminal's encoding lacks.
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def drop_unwritten() -> None:
    """Discards output that cannot be written, or Python would try again at exit, and complain."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def is_closed_pipe(error: OSError) -> bool:
    """Recognises a write to a closed pipe, which Windows reports as an invalid argument."""
    is_invalid_write = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return is_invalid_write or isinstance(error, BrokenPipeError)


def output_is_terminal() -> bool:
    """Detects a terminal by its size, since on Windows `isatty` is true of NUL too."""
    try:
        return sys.stdout.isatty() and os.get_terminal_size(sys.stdout.fileno()) is not None
    except OSError:
        return False
