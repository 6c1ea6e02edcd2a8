"""Finds included files, and enforces the limits on how much a source includes."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shadercc.sources.file_system import DISK, FileSystem
from shadercc.sources.limits import (
    MAX_INCLUDE_DEPTH,
    MAX_INCLUDE_NAME,
    MAX_INCLUDED_SIZE,
    MAX_INCLUDES,
    MIB,
)
from shadercc.sources.reading import shortened

# Every build scans every include, and a Path is slow to make.
# ruff: noqa: PTH118


class Includes(NamedTuple):
    """An include path, and the file system in which it is searched."""

    folders: Sequence[str] = ()
    files: FileSystem = DISK

    def folders_for(self, includer: str | None) -> list[str]:
        """Returns the folders to search. `includer` is None for a name in angle brackets."""
        return [*([] if includer is None else [posixpath.dirname(includer) or "."]), *self.folders]

    def candidates(self, name: str, includer: str | None) -> Iterator[str]:
        """Yields the paths that an included name may stand for, in the order of the search."""
        # Backslashes in a name separate folders, on every system.
        name = name.replace("\\", "/")
        folders = self.folders_for(includer) if len(name) <= MAX_INCLUDE_NAME and "\0" not in name else []
        return (self.files.resolve(os.path.join(folder, name).replace(os.sep, "/")) for folder in folders)

    def find(self, name: str, includer: str | None) -> tuple[str, bytes] | None:
        found = ((path, self.files.content(path)) for path in self.candidates(name, includer))
        return next(((path, content) for path, content in found if content is not None), None)

    def not_found(self, name: str, includer: str | None) -> str:
        """Returns the message for a name that `find` did not find."""
        if len(name) > MAX_INCLUDE_NAME:
            return f"the name '{shortened(name)}' is longer than {MAX_INCLUDE_NAME:,} characters"
        if any(map(self.files.is_folder, self.candidates(name, includer))):
            return f"'{name}' is a folder, not a file"
        folders = ", ".join(dict.fromkeys(self.folders_for(includer)))
        searched = f"looked in {folders}" if folders else "the include path is empty"
        return (
            f"cannot find '{name}'; {searched}{self.files.letter_case_hint(self.candidates(name, includer))}"
        )


TOO_DEEP = f"includes are nested more than {MAX_INCLUDE_DEPTH} deep"
TOO_MANY = f"files are included more than {MAX_INCLUDES:,} times"


def too_large(largest: int = MAX_INCLUDED_SIZE) -> str:
    return f"the source and its includes come to more than {largest // MIB} MiB"


class Tally:
    """Counts the files and bytes that one source has included so far, starting from its own size."""

    def __init__(self, size: int, largest: int = MAX_INCLUDED_SIZE) -> None:
        self.size = size
        self._largest = largest
        self._count = 0

    def add(self, size: int, depth: int = 1) -> str:
        """Counts one more file. Returns the message for a limit that it exceeds, or else ""."""
        self.size += size
        self._count += 1
        if depth > MAX_INCLUDE_DEPTH:
            return TOO_DEEP
        if self._count > MAX_INCLUDES:
            return TOO_MANY
        if self.size > self._largest:
            return too_large(self._largest)
        return ""


BESIDE = Includes()  # searches only the includer's folder
