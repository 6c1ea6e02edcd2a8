"""Reads a source's bytes within the limit, and quotes them in messages."""

import codecs
import os
from typing import BinaryIO

from shadercc.errors import ShaderError, SourceLocation
from shadercc.sources.limits import MAX_FILE_SIZE, MIB

_LONGEST_QUOTE = 1000


def check_size(size: int, file: str) -> None:
    if size > MAX_FILE_SIZE:
        cause = f"this file is larger than {MAX_FILE_SIZE // MIB} MiB, the limit for a shader or an include"
        raise ShaderError(cause, SourceLocation(file))


def read_file(path: str | os.PathLike[str], name: str) -> bytes:
    with open(path, "rb") as stream:  # noqa: PTH123  # a Path is slow to make
        size = os.fstat(stream.fileno()).st_size
        check_size(size, name)
        data = stream.read(size + 1)
        return data if len(data) <= size else read_stream(stream, name, data)  # a pipe has no size


def read_stream(stream: BinaryIO, name: str, start: bytes = b"") -> bytes:
    data = start + stream.read(MAX_FILE_SIZE + 1 - len(start))
    check_size(len(data), name)
    return data


def as_saved(data: bytes, file: str) -> bytes:
    """Normalises a text file: removes any byte order mark, and makes every line end an LF."""
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        cause = f"this is neither a SPIR-V binary nor UTF-8 text (line {line} has a NUL)"
        raise ShaderError(f"{cause}; if it is UTF-16, save it as UTF-8", SourceLocation(file))
    # Among other line ends, a lone CR may be part of a string.
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n" if b"\n" in data else b"\r", b"\n")


def shortened(text: str, longest: int = 100) -> str:
    return text if len(text) <= longest else f"{text[:longest]}..."


def excerpt(line: str, column: int | None) -> str:
    """Returns a line to quote. A very long one is cut, or left out if the column lies beyond the cut."""
    return "" if column and column > _LONGEST_QUOTE else shortened(line, _LONGEST_QUOTE)
