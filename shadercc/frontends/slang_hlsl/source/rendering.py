"""Writes tokens as a source for Slang, and maps the locations in its messages back to the user's files."""

from collections.abc import Iterable

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.tokens import Token
from shadercc.sources.file_system import clean_path


class RenderedSource:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self._columns: dict[tuple[str, int], dict[int, int]] = {}  # by line: our column to the user's
        parts, file, line, column = [], "", 0, 1
        for each in tokens:
            if each.file != file or not 0 <= each.line - line <= 8:
                parts.append(f'\n#line {each.line} "{each.file}"\n')
            else:
                parts.append("\n" * (each.line - line))
            column = column if (each.file, each.line) == (file, line) else 1
            file, line = each.file, each.line
            self._columns.setdefault((clean_path(file), line), {})[column] = each.column
            parts.append(f"{each.text} ")
            column += len(each.text) + 1
        self.text = "".join(parts) + "\n"

    def original(self, location: SourceLocation) -> SourceLocation | None:
        """Maps a location in the rendered text to the user's files. Returns None if it is not in them."""
        columns = self._columns.get((location.file or "", location.line or 0))
        if columns is None:
            return None
        nearest = max((each for each in columns if each <= (location.column or 0)), default=0)
        return SourceLocation(location.file, location.line, columns.get(nearest))
