"""Makes Slang look for an include beside the outer files too, as Direct3D's compilers do.

Slang asks for the file beside its includer first. If only an outer file has it beside itself, Slang gets a
stand-in of one line, which includes the real one.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from shadercc.sources.file_system import FileSystem, Reader
from shadercc.sources.includes import Includes

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]*)"|<([^>\n]*)>)', re.MULTILINE)


class OuterIncludes:
    """Tracks the chain of open files.

    Slang does not say which file is including, so that is assumed to be the innermost open file that names
    the requested path.
    """

    def __init__(self, read: Reader, includes: Includes) -> None:
        self._read = read
        self._includes = includes
        self._beside = Includes(files=includes.files)
        self._open: list[tuple[str, dict[str, str]]] = []  # each file, with the name of each path it may want

    def enter(self, path: str, text: str) -> None:
        """Notes a file that Slang is given."""
        if (depth := self._includer_depth(path)) is not None:
            del self._open[depth + 1 :]
        wanted: dict[str, str] = {}
        for quoted, angled in _INCLUDE.findall(text):
            wanted = dict.fromkeys(self._includes.candidates(quoted or angled, path), "") | wanted
            wanted |= dict.fromkeys(self._beside.candidates(quoted, path) if quoted else (), quoted)
        self._open.append((path, wanted))

    def stand_in(self, path: str) -> bytes | None:
        """For a path that has no file, returns a line that includes the file beside an outer one, if any."""
        depth = self._includer_depth(path)
        if depth is None or not (name := self._open[depth][1][path]):
            return None
        for real in self._beside_outer_files(name, depth):
            if self._read(real) is not None:
                self._open[depth][1].setdefault(real, "")
                return os.fsencode(f'#include "{_seen_from(path, real, self._includes.files)}"\n')
        return None

    def _includer_depth(self, path: str) -> int | None:
        return max((at for at, (_, wanted) in enumerate(self._open) if path in wanted), default=None)

    def _beside_outer_files(self, name: str, depth: int) -> Iterator[str]:
        for outer, _ in reversed(self._open[:depth]):
            yield from self._beside.candidates(name, outer)


def _seen_from(includer: str, path: str, files: FileSystem) -> str:
    """Returns the path relative to the includer, or absolute if a linked folder would make that wrong."""
    folder = posixpath.dirname(includer) or "."
    name = os.path.relpath(path, folder).replace(os.sep, "/")
    return name if files.resolve(posixpath.join(folder, name)) == path else Path(path).absolute().as_posix()
