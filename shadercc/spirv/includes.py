"""Finds the files that assembly includes."""

import re
from collections.abc import Sequence
from pathlib import Path

from shadercc.spirv.text import Text

# Comments and strings are matched too, so that an #include inside one is passed over.
_INCLUDE = re.compile(r';[^\n]*|#[ \t]*include\s*("[^"]*")|"(?:[^"\\]|\\.)*+"', re.DOTALL)


def include_name(quoted: str) -> str:
    """Backslashes in a file name separate folders, on every system."""
    return quoted[1:-1].replace("\\", "/")


def find_include(name: str, including_file: str, include_path: Sequence[Path]) -> Path | None:
    candidates = (folder / name for folder in (Path(including_file).parent, *include_path))
    return next((path for path in candidates if path.is_file()), None)


def scan_includes(data: bytes) -> list[str]:
    """The names that a file includes directly. Never fails: it is the build that reports mistakes."""
    if b"include" not in data or b"\0" in data:
        return []
    source = Text(data, "")
    return [include_name(quoted) for quoted in _INCLUDE.findall(source.text, source.start) if quoted]
