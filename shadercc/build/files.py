"""Writes outputs so that nothing ever reads half of one."""

import os
import stat
from contextlib import suppress

# Making a Path takes as long as writing a small file.
# ruff: noqa: PTH103, PTH105, PTH108, PTH112, PTH116, PTH118, PTH120, PTH123


def unfinished(path: str) -> str:
    """Always the same name, so that the next build finds what a killed one left."""
    folder, name = os.path.split(path)
    return os.path.join(folder, unfinished_name(name))


def unfinished_name(name: str) -> str:
    return f".{name}.tmp"


def write_if_changed(path: str | os.PathLike[str], content: bytes) -> bool:
    """An unchanged file keeps its time, so that nothing which watches it has to run."""
    path = os.fspath(path)
    try:
        status = os.stat(path)
    except FileNotFoundError:
        if not os.path.isdir(folder := os.path.dirname(path) or "."):
            os.makedirs(folder, exist_ok=True)
    else:
        if not stat.S_ISREG(status.st_mode):  # a pipe or a device must not be replaced
            _write(path, content)
            return True
        with open(path, "rb") as file:
            if status.st_size == len(content) and file.read() == content:
                return False
    draft = unfinished(path)
    try:
        _write(draft, content)
        os.replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError):  # the user knows nothing of the unfinished file
            error.filename, error.filename2 = path, None
        raise
    return True


def _write(path: str, content: bytes) -> None:
    with open(path, "wb") as file:
        file.write(content)
