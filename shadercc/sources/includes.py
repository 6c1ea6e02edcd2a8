"""Finds included files, through a reader that need not be the disk's."""

import os
import posixpath
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import NamedTuple

from shadercc.errors import ShaderError, SourceLocation
from shadercc.sources.limits import (
    MAX_INCLUDE_DEPTH,
    MAX_INCLUDE_NAME,
    MAX_INCLUDED_SIZE,
    MAX_INCLUDES,
    MIB,
)
from shadercc.sources.reading import read_file, shortened

# Every build scans every include, and a Path is slow to make.
# ruff: noqa: PTH113, PTH117, PTH118

Reader = Callable[[str], bytes | None]  # gives None where a path names no file

# Set while the sources are on another machine's disk. Asked for FOLLOW + path, it gives `followed(path)`.
far_disk = ContextVar[Reader | None]("far_disk", default=None)
FOLLOW = "\0"


def read_disk(path: str) -> bytes | None:
    return read_file(path, path) if os.path.isfile(path) else None


def clean_path(path: str | os.PathLike[str]) -> str:
    """One spelling for each path, with forward slashes, since paths are keys and appear in debug info."""
    return os.path.normpath(path).replace(os.sep, "/")


def as_on_disk(path: str) -> str:
    """On Windows, gives a clean path the letter case that the disk has, so that one file has one path."""
    if sys.platform == "win32" and not far_disk.get():
        from shadercc.sources.letter_case import stored_case

        return stored_case(path)
    return path


def followed(path: str) -> str:
    """As `clean_path` and `as_on_disk`, but `..` leaves a linked folder as it does on the disk."""
    clean = clean_path(path)
    if "/.." not in path:
        return as_on_disk(clean)
    if ask := far_disk.get():
        return os.fsdecode(ask(FOLLOW + path) or b"")
    if sys.platform == "win32":  # which takes `..` out of a path before it follows any link
        return as_on_disk(clean)
    folder, name = posixpath.split(path)
    real = os.path.realpath(folder)  # which, unlike Path.resolve, takes a loop of links
    if real == os.path.realpath(posixpath.dirname(clean)):
        return clean
    real = os.path.join(real, name)
    return clean_path(real if os.path.isabs(path) else os.path.relpath(real))


class Includes(NamedTuple):
    folders: Sequence[str] = ()
    read: Reader = read_disk

    def folders_for(self, includer: str | None) -> list[str]:
        """`includer` is None for a name in angle brackets, which is not looked for beside it."""
        return [*([] if includer is None else [posixpath.dirname(includer) or "."]), *self.folders]

    def candidates(self, name: str, includer: str | None) -> Iterator[str]:
        # Backslashes in a name separate folders, on every system.
        name = name.replace("\\", "/")
        folders = self.folders_for(includer) if len(name) <= MAX_INCLUDE_NAME and "\0" not in name else []
        return (followed(os.path.join(folder, name).replace(os.sep, "/")) for folder in folders)

    def content(self, path: str) -> bytes | None:
        try:
            return self.read(path)
        except OSError as error:
            raise ShaderError(
                f"this file cannot be read: {error.strerror or error}", SourceLocation(path)
            ) from None

    def find(self, name: str, includer: str | None) -> tuple[str, bytes] | None:
        found = ((path, self.content(path)) for path in self.candidates(name, includer))
        return next(((path, content) for path, content in found if content is not None), None)

    def not_found(self, name: str, includer: str | None) -> str:
        if len(name) > MAX_INCLUDE_NAME:
            return f"the name '{shortened(name)}' is longer than {MAX_INCLUDE_NAME:,} characters"
        if not far_disk.get() and any(map(os.path.isdir, self.candidates(name, includer))):
            return f"'{name}' is a folder, not a file"
        folders = ", ".join(dict.fromkeys(self.folders_for(includer)))
        return f"cannot find '{name}'; {f'looked in {folders}' if folders else 'the include path is empty'}"


TOO_DEEP = f"includes are nested more than {MAX_INCLUDE_DEPTH} deep"
TOO_MANY = f"files are included more than {MAX_INCLUDES:,} times"


def too_large(largest: int = MAX_INCLUDED_SIZE) -> str:
    return f"the source and its includes come to more than {largest // MIB} MiB"


class Tally:
    """What one source has included so far, with its own size."""

    def __init__(self, size: int, largest: int = MAX_INCLUDED_SIZE) -> None:
        self.size = size
        self._largest = largest
        self._count = 0

    def add(self, size: int, depth: int = 1) -> str:
        """Tells which limit one more file passes, if any."""
        self.size += size
        self._count += 1
        if depth > MAX_INCLUDE_DEPTH:
            return TOO_DEEP
        if self._count > MAX_INCLUDES:
            return TOO_MANY
        if self.size > self._largest:
            return too_large(self._largest)
        return ""


BESIDE = Includes()
