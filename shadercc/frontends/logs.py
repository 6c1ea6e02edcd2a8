"""Parses other compilers' logs into messages of one form, and defines the result of a compilation."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from shadercc.errors import Message, ShaderError, SourceLocation
from shadercc.sources.file_system import Reader, clean_path
from shadercc.sources.limits import MAX_CODE_SIZE, MIB
from shadercc.sources.reading import excerpt, readable_text, shortened
from shadercc.spirv.opengl_notes import OpenGlNotes

_MOST_MESSAGES = 100  # of each severity
_LONGEST_LINE = 10_000

_SEVERITY = r"(?:fatal |internal )?(?P<severity>error|warning)"
_LINE, _COLUMN = r"(?P<line>-?\d{1,10})", r"(?P<column>\d{1,10})"
_FORMS = (
    # Slang, whose last note says the most.
    rf"{_SEVERITY}(?:\[\w+\])?: (?P<title>.*)\n *--> (?P<file>.*):{_LINE}:{_COLUMN}\n"
    r"(?:[ \d]*\|.*\n)*? *\| *\^+ ?(?P<cause>.*)",
    rf"(?P<file>.+?)\({_LINE}(?:,{_COLUMN}[-\d]*)?\) ?: {_SEVERITY}(?: \w+)?: (?P<cause>.*)",
    rf"(?P<file>.+?)(?::{_LINE}(?::{_COLUMN})?)?: {_SEVERITY}: (?P<cause>.*)",
    rf"(?P<severity>ERROR|WARNING): (?P<file>.+?):{_LINE}: (?P<cause>.*)",
    rf"{_SEVERITY}(?:\[\w+\])?: (?P<cause>.*)",
)


class Semantic(NamedTuple):
    """The semantic of the stage input or output at one location."""

    is_input: bool
    location: int
    name: str  # in capitals, and with its index


class Compiled(NamedTuple):
    """What a front end returns for one source."""

    binary: bytes
    warnings: tuple[Message, ...] = ()
    semantics: tuple[Semantic, ...] = ()
    opengl: OpenGlNotes | None = None


def parse_log(log: str, file: str, read: Reader) -> list[Message]:
    """Parses a compiler's log. Messages that name no file are attributed to `file`."""
    if not log:
        return []
    found: dict[int, Message] = {}
    log = "\n".join(shortened(line, _LONGEST_LINE) for line in log.replace("\r", "").split("\n"))
    for match in (match for form in _FORMS for match in re.finditer(f"^{form}", log, re.MULTILINE)):
        parts = match.groupdict()
        line, column = (max(int(parts.get(name) or 0), 0) or None for name in ("line", "column"))
        location = SourceLocation(clean_path(parts.get("file") or file), line, column)
        cause = " ".join((parts["cause"] or parts.get("title") or "").split())
        found.setdefault(match.start(), Message(parts["severity"].lower(), cause, location))
    messages, counts = [], {"error": 0, "warning": 0}
    lines_of = lru_cache(1)(partial(_lines_of, read))
    for message in dict.fromkeys(found[start] for start in sorted(found)):
        counts[message.severity] += 1
        if counts[message.severity] <= _MOST_MESSAGES:
            messages.append(message._replace(location=_add_excerpt(message.location, lines_of)))
    return messages


def with_excerpt(location: SourceLocation, read: Reader) -> SourceLocation:
    return _add_excerpt(location, partial(_lines_of, read))


def _add_excerpt(location: SourceLocation, lines_of: Callable[[str], list[str]]) -> SourceLocation:
    line = (
        "".join(lines_of(location.file)[location.line - 1 : location.line])
        if location.file and location.line
        else ""
    )
    return replace(location, excerpt=excerpt(line, location.column))


def _lines_of(read: Reader, file: str) -> list[str]:
    try:
        return re.split("[\r\n]", readable_text(read(file) or b""))
    except (OSError, ShaderError):  # #line may name any file, and the message matters more than its excerpt
        return []


def outcome(binary: bytes | None, log: str, file: str, read: Reader) -> Compiled:
    """Returns the binary with the log's warnings, or raises the log's errors if there is no binary."""
    messages = parse_log(log, file, read)
    if binary is not None:
        return Compiled(binary, tuple(each._replace(severity="warning") for each in messages))
    errors = [each for each in messages if each.severity == "error"] or messages[-1:]
    missing = [at for at, each in enumerate(errors) if each.cause.startswith("cannot find '")]
    errors = errors[: missing[0] + 1] if missing else errors  # the rest follows from the lack of that include
    if not errors:
        cause = shortened(log.strip(), _LONGEST_LINE)
        raise ShaderError(cause or "the compiler failed, and gave no reason", SourceLocation(file))
    raise ShaderError(errors[0].cause, errors[0].location, errors[1:])


def check_code_size(preprocessed: bytes, file: str) -> None:
    code = re.sub(rb"\n#line .*", b"", preprocessed).translate(None, b" \t\n")
    if len(code) > MAX_CODE_SIZE:
        cause = f"once preprocessed, the source has more than {MAX_CODE_SIZE // MIB} MiB of code"
        raise ShaderError(cause, SourceLocation(file))
