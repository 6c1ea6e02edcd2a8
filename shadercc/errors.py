"""The exceptions that shadercc raises, and the formatting of messages with their locations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

ERROR_FORMATS = ("gcc", "msvc")
_MOST_TO_LIST = 16
_LONGEST_TO_COMPARE, _MOST_TO_COMPARE = 80, 5000  # a file may decide how long and how many the names are


@dataclass(frozen=True, slots=True)
class SourceLocation:
    """Where a message points. Lines and columns count from 1."""

    file: str | None = None
    line: int | None = None
    column: int | None = None
    excerpt: str = ""  # the source line, or a binary's instruction

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)

    def describe(self, severity: str, cause: str, format: str = "gcc") -> str:
        where = str(self)
        if format == "msvc" and self.line:
            where = f"{self.file}({self.line}{f',{self.column}' if self.column else ''})"
        lines = [f"{where}: {severity}: {cause}" if where else f"{severity}: {cause}"]
        if self.excerpt:
            lines.append(f"  {self.excerpt}")
            if self.column is not None:
                before = self.excerpt[: self.column - 1]
                lines.append("  " + "".join(char if char == "\t" else " " for char in before) + "^")
        # Bytes that were not UTF-8 must not break the printing of the message.
        return "\n".join(lines).encode(errors="replace").decode()


@dataclass(frozen=True, slots=True)
class ResourceLocation(SourceLocation):
    """Where a resource is declared. SPIR-V has no line for that, so its names are looked for in a source."""

    names: tuple[str, ...] = ()


NOWHERE = SourceLocation()


class Message(NamedTuple):
    severity: str  # "error" or "warning"
    cause: str
    location: SourceLocation = NOWHERE

    def text(self, format: str = "gcc") -> str:
        return self.location.describe(self.severity, self.cause, format)


class ShaderError(Exception):
    """An error in the input. `file`, `line` and `column` are None where they are not known."""

    def __init__(self, cause: str, location: SourceLocation = NOWHERE, more: Sequence[Message] = ()) -> None:
        super().__init__(cause, location, more)
        self.cause = cause
        self.file = location.file
        self.line = location.line
        self.column = location.column
        self._messages = (Message("error", cause, location), *more)

    def __str__(self) -> str:
        return "\n".join(each.text() for each in self._messages)


def messages_of(error: ShaderError) -> tuple[Message, ...]:
    """Returns an error's own message, and any further ones that a front end gave with it."""
    return error._messages


class UnsupportedError(ShaderError):
    """A valid shader that the target cannot express."""


class Interrupted(Exception):
    """The user stopped the build."""


class OptionError(ShaderError, ValueError):
    """The call is at fault: an unknown target, option or entry point, or a value of the wrong type."""


class MissingToolError(OptionError):
    """A front end or a native compiler is not installed."""


def suggestion(wrong: str, valid: Iterable[str], cutoff: float = 0.6) -> str:
    """Returns the end of a message that names the nearest valid spelling, or "" if none is near.

    With a cutoff of 0 even a distant one is named, unless there are few enough to list.
    """
    from difflib import get_close_matches

    if len(wrong) > _LONGEST_TO_COMPARE:
        return ""
    names = islice((each for each in valid if len(each) <= _LONGEST_TO_COMPARE), _MOST_TO_COMPARE)
    by_lower_case, word = {name.lower(): name for name in names}, wrong.lower()
    if not cutoff and 1 < len(by_lower_case) <= _MOST_TO_LIST and not get_close_matches(word, by_lower_case):
        return f"; choose from {', '.join(by_lower_case.values())}"
    nearest = get_close_matches(word, by_lower_case, n=1, cutoff=cutoff)
    return f"; did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
