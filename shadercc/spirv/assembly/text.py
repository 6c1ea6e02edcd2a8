"""Decodes an assembly file, and skips what editors and web pages add to it."""

import re
from collections.abc import Iterator

from shadercc.errors import ShaderError, SourceLocation
from shadercc.sources.reading import excerpt, text_of

_HEADER = re.compile(r"^[^\S\n]*; SPIR-V[^\S\n]*$", re.MULTILINE)
_CODE = re.compile(r'^[^\S\n]*(%\S+\s*=\s*Op[A-Z]|OpCapability \w+\s*(;|$)|#\s*include\s*")', re.MULTILINE)
_NOT_A_COMMENT = re.compile(r"^[^\S\n]*[^;\s]", re.MULTILINE)
_COMMENTS = re.compile(r"(?:[\s|]+|;[^\n]*)*+")
_VERSION = re.compile(r"^[^\S\n]*;[^\S\n]*Version:[^\S\n]*(\d{1,3})\.(\d{1,3})[^\S\n]*$", re.MULTILINE)
# Comments and strings are matched too, so that an #include inside one is skipped.
_INCLUDE = re.compile(r';[^\n]*|"(?:[^"\\]+|\\.)*+"?|#(?<![^\s"]#)[ \t]*include\s*("[^"\n]*")', re.DOTALL)


class AssemblyText:
    def __init__(self, data: bytes, file: str) -> None:
        self.file = file
        self.text = text_of(data, file)
        self.start = self._end_of_prose()

    def _end_of_prose(self) -> int:
        header = _HEADER.search(self.text)
        above = self.text[: header.start()] if header else ""
        return len(above) if _NOT_A_COMMENT.search(above) and not _CODE.search(above) else 0

    def version_comment(self) -> re.Match[str] | None:
        """Finds the `; Version:` comment, which counts only above the first instruction."""
        comments = _COMMENTS.match(self.text, self.start)
        return comments and _VERSION.search(self.text, self.start, comments.end())

    def includes(self) -> Iterator[re.Match[str]]:
        """Yields a match for each #include. Group 1 is the name, with its quotes."""
        matches = _INCLUDE.finditer(self.text, self.start) if "include" in self.text else ()
        return (match for match in matches if match[1])

    def line_around(self, position: int) -> tuple[str, str]:
        """The text of a line before a position, and from it on."""
        end = self.text.find("\n", position)
        start = self.text.rfind("\n", 0, position) + 1
        return self.text[start:position], self.text[position : end if end >= 0 else None]

    def location(self, position: int) -> SourceLocation:
        before, after = self.line_around(position)
        line, column = self.text.count("\n", 0, position) + 1, len(before) + 1
        return SourceLocation(self.file, line, column, excerpt(before + after, column))

    def error(self, position: int, cause: str) -> ShaderError:
        return ShaderError(cause, self.location(position))
