"""Finds included files, through a reader that need not be the disk's."""

import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

# Every build scans every include, and a Path is slow to make.
# ruff: noqa: PTH113, PTH118, PTH123

MAX_INCLUDE_DEPTH = 64

Reader = Callable[[str], bytes | None]  # gives None where a path names no file

# Set while the sources are on another machine's disk. Asked for FOLLOW + path, it gives `followed(path)`.
far_disk = ContextVar[Reader | None]("far_disk", default=None)
FOLLOW = "\0"


def read_disk(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb", buffering=0) as file:
        return file.read()


def clean_path(path: str | os.PathLike[str]) -> str:
    """One spelling for each path, with forward slashes, since paths are keys and appear in debug info."""
    return os.path.normpath(path).replace(os.sep, "/")


def followed(path: str) -> str:
    """As `clean_path`, but `..` leaves a linked folder as it does on the disk."""
    clean = clean_path(path)
    if "/.." not in path:
        return clean
    if ask := far_disk.get():
        return os.fsdecode(ask(FOLLOW + path) or b"")
    real = Path(path).parent.resolve() / Path(path).name
    if real.parent == Path(clean).parent.resolve():
        return clean
    return clean_path(real if Path(path).is_absolute() else os.path.relpath(real))


class Includes(NamedTuple):
    folders: Sequence[str] = ()
    read: Reader = read_disk

    def folders_for(self, includer: str | None) -> list[str]:
        """`includer` is None for a name in angle brackets, which is not looked for beside it."""
        return [*([] if includer is None else [posixpath.dirname(includer) or "."]), *self.folders]

    def candidates(self, name: str, includer: str | None) -> Iterator[str]:
        # Backslashes in a name separate folders, on every system.
        name = name.replace("\\", "/")
        return (
            followed(os.path.join(folder, name).replace(os.sep, "/")) for folder in self.folders_for(includer)
        )

    def find(self, name: str, includer: str | None) -> tuple[str, bytes] | None:
        found = ((path, self.read(path)) for path in self.candidates(name, includer))
        return next(((path, content) for path, content in found if content is not None), None)

    def not_found(self, name: str, includer: str | None) -> str:
        folders = ", ".join(dict.fromkeys(self.folders_for(includer)))
        return f"cannot find '{name}'; {f'looked in {folders}' if folders else 'the include path is empty'}"


BESIDE = Includes()
