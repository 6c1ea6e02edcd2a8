"""Writes tokens as a source for Slang, and turns the places in its messages back into the user's."""

from collections.abc import Iterable

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.tokens import Token
from shadercc.sources.file_system import clean_path


class Rendered:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self._columns: dict[tuple[str, int], dict[int, int]] = {}  # of each line, from ours to the user's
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

    def original(self, place: SourceLocation) -> SourceLocation | None:
        """None for a place that is not in the user's files."""
        columns = self._columns.get((place.file or "", place.line or 0))
        if columns is None:
            return None
        nearest = max((each for each in columns if each <= (place.column or 0)), default=0)
        return SourceLocation(place.file, place.line, columns.get(nearest))
