"""An assembly file's text, cleared of what editors and web pages add."""

import codecs
import re

from shadercc.errors import Place, ShaderError

_HEADER = re.compile(r"^[^\S\n]*; SPIR-V[^\S\n]*$", re.MULTILINE)
_CODE = re.compile(r'^\s*(%\S+\s*=\s*Op[A-Z]|OpCapability \w+\s*(;|$)|#\s*include\s*")', re.MULTILINE)
_NOT_A_COMMENT = re.compile(r"^[^\S\n]*[^;\s]", re.MULTILINE)
_VERSION = re.compile(r"^[^\S\n]*;\s*Version:[^\S\n]*(\d{1,3})\.(\d{1,3})\s*$", re.MULTILINE)


def as_saved(data: bytes, file: str) -> bytes:
    """A text file without the marks that Windows editors give it."""
    if b"\0" in data:
        cause = "this is neither a SPIR-V binary nor UTF-8 text; if it is UTF-16, save it as UTF-8"
        raise ShaderError(cause, Place(file))
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


class Text:
    def __init__(self, data: bytes, file: str) -> None:
        self.file = file
        self.text = as_saved(data, file).decode(errors="surrogateescape")
        self.start = self._end_of_prose()

    def _end_of_prose(self) -> int:
        header = _HEADER.search(self.text)
        above = self.text[: header.start()] if header else ""
        return len(above) if _NOT_A_COMMENT.search(above) and not _CODE.search(above) else 0

    def version_comment(self, before: int) -> re.Match[str] | None:
        return _VERSION.search(self.text, self.start, before)

    def line_around(self, position: int) -> tuple[str, str]:
        """The text of a line before a position, and from it on."""
        end = self.text.find("\n", position)
        start = self.text.rfind("\n", 0, position) + 1
        return self.text[start:position], self.text[position : end if end >= 0 else None]

    def place(self, position: int) -> Place:
        before, after = self.line_around(position)
        return Place(self.file, self.text.count("\n", 0, position) + 1, len(before) + 1, before + after)

    def error(self, position: int, cause: str) -> ShaderError:
        return ShaderError(cause, self.place(position))
