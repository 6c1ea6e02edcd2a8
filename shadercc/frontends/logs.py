"""Reads other compilers' messages, to give them in one form."""

import re
from dataclasses import replace
from typing import NamedTuple

from shadercc.errors import Message, Place, ShaderError
from shadercc.spirv.includes import Reader, clean_path

_SEVERITY = r"(?:fatal |internal )?(?P<severity>error|warning)"
_FORMS = (
    # Slang, whose last note says the most.
    rf"{_SEVERITY}(?:\[\w+\])?: (?P<title>.*)\n *--> (?P<file>.*):(?P<line>\d+):(?P<column>\d+)\n"
    r"(?:[ \d]*\|.*\n)*? *\| *\^+ ?(?P<cause>.*)",
    rf"(?P<file>.+?)\((?P<line>\d+)(?:,(?P<column>\d+)[-\d]*)?\) ?: {_SEVERITY}(?: \w+)?: (?P<cause>.*)",
    rf"(?P<file>.+?)(?::(?P<line>-?\d+)(?::(?P<column>\d+))?)?: {_SEVERITY}: (?P<cause>.*)",
    r"(?P<severity>ERROR|WARNING): (?P<file>.+?):(?P<line>\d+): (?P<cause>.*)",
    rf"{_SEVERITY}(?:\[\w+\])?: (?P<cause>.*)",
)


class Semantic(NamedTuple):
    is_input: bool
    location: int
    name: str  # in capitals, and with its index


class Compiled(NamedTuple):
    binary: bytes
    warnings: tuple[Message, ...] = ()
    semantics: tuple[Semantic, ...] = ()


def parse_log(log: str, file: str, read: Reader) -> list[Message]:
    """`file` is the place of messages that name none."""
    found: dict[int, Message] = {}
    log = log.replace("\r", "")
    for match in (match for form in _FORMS if log for match in re.finditer(f"^{form}", log, re.MULTILINE)):
        parts = match.groupdict()
        line, column = (max(int(parts.get(name) or 0), 0) or None for name in ("line", "column"))
        place = with_excerpt(Place(clean_path(parts.get("file") or file), line, column), read)
        cause = " ".join((parts["cause"] or parts.get("title") or "").split())
        found.setdefault(match.start(), Message(parts["severity"].lower(), cause, place))
    return list(dict.fromkeys(found[start] for start in sorted(found)))


def with_excerpt(place: Place, read: Reader) -> Place:
    lines = (read(place.file) or b"").splitlines() if place.file and place.line else []
    is_there = place.line is not None and 0 < place.line <= len(lines)
    return replace(
        place, excerpt=lines[place.line - 1].decode("utf-8-sig", "replace") if is_there and place.line else ""
    )


def outcome(binary: bytes | None, log: str, file: str, read: Reader) -> Compiled:
    """Raises the log's errors if there is no binary."""
    messages = parse_log(log, file, read)
    if binary is not None:
        return Compiled(binary, tuple(each._replace(severity="warning") for each in messages))
    errors = [each for each in messages if each.severity == "error"]
    if not errors:
        raise ShaderError(log.strip() or "the compiler failed, and gave no reason", Place(file))
    raise ShaderError(errors[0].cause, errors[0].place, errors[1:])
