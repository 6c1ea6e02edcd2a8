"""Writes files atomically, so that nothing reads half of one, and waits for those that are in use."""

import filecmp
import os
import re
import stat
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import TypeVar

# Making a Path takes as long as writing a small file.
# ruff: noqa: PTH103, PTH105, PTH108, PTH110, PTH113, PTH118, PTH120, PTH123, PTH208

_Result = TypeVar("_Result")
_PAUSES = (0.01, 0.02, 0.05, 0.1, *[0.2] * 9)  # seconds, about two in all
# A file is written under a temporary name, and then renamed. No two writers may share that name.
_TEMPORARY = re.compile(r"\.shadercc-[0-9a-f]{12}-[0-9a-f]+\.tmp")
_OWN_PREFIX = f".shadercc-{os.urandom(6).hex()}-"
_FOR_COMPARING = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_MOST_TRIES = 8
_BUFFER_SIZE = 1 << 16  # most files take one write; given a size, `open` also makes fewer system calls
_IN_USE = "another program has this file open, or it is read-only; it was left as it was"


def retry_while_open(path: str, change: Callable[[], _Result]) -> _Result:
    """Retries a change on Windows, which cannot replace or remove a file that another program has open."""
    if sys.platform != "win32":
        return change()
    for pause in _PAUSES:
        with suppress(PermissionError):
            return change()
        time.sleep(pause)
    try:
        return change()
    except PermissionError as error:
        raise PermissionError(
            error.errno, _IN_USE if os.path.isfile(path) else error.strerror, path
        ) from None


def write_if_changed(path: str | os.PathLike[str], content: bytes) -> bool:
    """Writes a file if its content differs, and returns whether it did. An unchanged file keeps its time."""
    path = os.fspath(path)
    remove_stale_temporaries(path[: max(path.rfind("/"), path.rfind(os.sep)) + 1])
    return not has_content(path, content) and _replace(path, lambda: [content], False)


def write_pieces_if_changed(path: str | os.PathLike[str], pieces: Callable[[], Iterable[bytes]]) -> bool:
    """Works as `write_if_changed`, for content that is too large for memory. `pieces` may be called again."""
    remove_stale_temporaries(os.path.dirname(path))
    return _replace(os.fspath(path), pieces, True)


def write_pieces(path: str, pieces: Callable[[], Iterable[bytes]]) -> None:
    _replace(path, pieces, False)


def has_content(path: str, content: bytes) -> bool:
    """Compares a file with bytes, in few system calls, since a build does this for every output."""
    try:
        descriptor = os.open(path, _FOR_COMPARING)
    except OSError:
        return False
    try:
        return stat.S_ISREG(os.fstat(descriptor).st_mode) and os.read(descriptor, len(content) + 1) == content
    finally:
        os.close(descriptor)


@cache
def remove_stale_temporaries(folder: str) -> None:
    """Removes the temporary files of a killed build. A running build that loses one writes it again."""
    with suppress(OSError):
        for name in os.listdir(folder or "."):
            if (
                name.startswith(".shadercc-")
                and _TEMPORARY.fullmatch(name)
                and not name.startswith(_OWN_PREFIX)
            ):
                with suppress(OSError):
                    os.unlink(os.path.join(folder, name))


def _replace(path: str, pieces: Callable[[], Iterable[bytes]], must_differ: bool) -> bool:
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device must not be replaced
        _write(path, pieces())
        return True
    folder = os.path.dirname(path)
    temporary = os.path.join(folder, f"{_OWN_PREFIX}{threading.get_ident():x}.tmp")
    try:
        for _ in range(_MOST_TRIES):
            with suppress(FileNotFoundError):  # no folder yet, or another build removed the temporary file
                return _put_in_place(temporary, path, pieces(), must_differ)
            os.makedirs(folder or ".", exist_ok=True)
        return _put_in_place(temporary, path, pieces(), must_differ)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError):  # the message should name the output, not the temporary file
            error.filename, error.filename2 = path, None
        raise


def _put_in_place(temporary: str, path: str, pieces: Iterable[bytes], must_differ: bool) -> bool:
    _write(temporary, pieces)
    if must_differ and os.path.isfile(path) and retry_while_open(path, lambda: _are_equal(temporary, path)):
        os.unlink(temporary)
        return False
    retry_while_open(path, lambda: os.replace(temporary, path))
    return True


def _are_equal(first: str, second: str) -> bool:
    filecmp.clear_cache()
    return filecmp.cmp(first, second, shallow=False)


def _write(path: str, pieces: Iterable[bytes]) -> None:
    with open(path, "wb", buffering=_BUFFER_SIZE) as file:
        file.writelines(pieces)
