"""The file systems that sources are read from: the local disk, or the disk of a cluster's client."""

import os
import posixpath
import sys
from collections.abc import Callable, Iterable
from copy import copy
from typing import Literal, NamedTuple, Self

from shadercc.errors import ShaderError, SourceLocation
from shadercc.sources.reading import read_file

# Every build scans every include, and a Path is slow to make.
# ruff: noqa: PTH112, PTH113, PTH117, PTH118

Reader = Callable[[str], bytes | None]  # returns None where a path names no file


def read_disk(path: str) -> bytes | None:
    return read_file(path, path) if os.path.isfile(path) else None


def clean_path(path: str | os.PathLike[str]) -> str:
    """Normalises a path and gives it forward slashes, since paths are keys and appear in debug info."""
    return os.path.normpath(path).replace(os.sep, "/")


def _in_any_case(path: str) -> list[str]:
    """Returns the paths on the disk that equal a clean path if letter case is ignored."""
    from glob import escape, glob

    pattern = "".join(f"[{e.lower()}{e.upper()}]" if e != e.swapcase() else escape(e) for e in path)
    return sorted(glob(pattern))  # noqa: PTH207


class FileRequest(NamedTuple):
    """A call of a `FileSystem` method, sent to the process that has the files."""

    operation: Literal["read", "resolve"]
    path: str


FileAnswer = bytes | str | ShaderError | None  # a file's content, a resolved path, or a failure to read
SendRequest = Callable[[FileRequest], FileAnswer]


class FileSystem:
    """Resolves paths on the local disk. Contents come from `read`, which may be a cache or an overlay."""

    is_remote = False

    def __init__(self, read: Reader = read_disk) -> None:
        self.read = read

    def with_reader(self, read: Reader) -> Self:
        """Returns a file system that resolves paths as this one does, but has other contents."""
        other = copy(self)
        other.read = read
        return other

    def content(self, path: str) -> bytes | None:
        """Calls `read`, and turns an OSError into a ShaderError that names the file."""
        try:
            return self.read(path)
        except OSError as error:
            raise ShaderError(
                f"this file cannot be read: {error.strerror or error}", SourceLocation(path)
            ) from None

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def letter_case_hint(self, paths: Iterable[str]) -> str:
        """Returns the end of a message, naming a file that has one of these paths in another letter case."""
        found = (
            each for path in paths for each in _in_any_case(path) if each != path and os.path.isfile(each)
        )
        return next((f"; '{each}' differs only in letter case" for each in found), "")

    def stored_case(self, path: str) -> str:
        """On Windows, gives a clean path the letter case that the disk has, so that one file has one path."""
        if sys.platform == "win32":
            from shadercc.sources.letter_case import stored_case

            return stored_case(path)
        return path

    def resolve(self, path: str) -> str:
        """Applies `clean_path` and `stored_case`, except that `..` leaves a linked folder as on the disk."""
        clean = clean_path(path)
        if "/.." not in path or sys.platform == "win32":  # Windows removes `..` before it follows any link
            return self.stored_case(clean)
        folder, name = posixpath.split(path)
        real = os.path.realpath(folder)  # which, unlike Path.resolve, accepts a loop of links
        if real == os.path.realpath(posixpath.dirname(clean)):
            return clean
        real = os.path.join(real, name)
        return clean_path(real if os.path.isabs(path) else os.path.relpath(real))

    def answer(self, request: FileRequest) -> FileAnswer:
        """Serves another process's request. A failure is returned, so that it can be sent back."""
        try:
            return self.content(request.path) if request.operation == "read" else self.resolve(request.path)
        except ShaderError as error:
            return error


class RemoteFileSystem(FileSystem):
    """The files of another machine. It sends requests for them, and never looks at the local disk."""

    is_remote = True

    def __init__(self, send: SendRequest) -> None:
        super().__init__(requesting_reader(send))
        self._send = send

    def is_folder(self, path: str) -> bool:
        return False  # this only improves a message, which is not worth a request

    def letter_case_hint(self, paths: Iterable[str]) -> str:
        return ""  # likewise

    def stored_case(self, path: str) -> str:
        return path

    def resolve(self, path: str) -> str:
        if "/.." not in path:
            return clean_path(path)
        resolved = self._send(FileRequest("resolve", path))
        assert isinstance(resolved, str)
        return resolved


def requesting_reader(send: SendRequest) -> Reader:
    """Returns a reader that requests each file from another process."""

    def read(path: str) -> bytes | None:
        answer = send(FileRequest("read", path))
        if isinstance(answer, ShaderError):
            raise answer
        assert not isinstance(answer, str)
        return answer

    return read


DISK = FileSystem()
NO_FILES = FileSystem(lambda _: None)
