"""Reads a source's bytes within the limit, decodes them, and quotes them in messages."""

import os
import re
from json import detect_encoding
from typing import BinaryIO

from shadercc.errors import ShaderError, SourceLocation
from shadercc.sources.limits import MAX_FILE_SIZE, MIB

_BUFFER_SIZE = 4096  # given a size, `open` does not ask whether the file is a terminal
_LONGEST_QUOTE = 1000
_BACKSLASH_AFTER_NON_ASCII = re.compile(r"[^\0-\x7f]\\[ \t]*\n")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
# DXC continues a line even if there are spaces after the backslash.
_COMMENT_OR_STRING = re.compile(r'"[^"\n]*"|//(?:\\[ \t]*\n|[^\n])*+|/\*.*?(?:\*/|\Z)', re.DOTALL)


def check_size(size: int, file: str) -> None:
    if size > MAX_FILE_SIZE:
        cause = f"this file is larger than {MAX_FILE_SIZE // MIB} MiB, the limit for a shader or an include"
        raise ShaderError(cause, SourceLocation(file))


def read_file(path: str | os.PathLike[str], name: str) -> bytes:
    with open(path, "rb", buffering=_BUFFER_SIZE) as stream:  # noqa: PTH123  # a Path is slow to make
        size = os.fstat(stream.fileno()).st_size
        check_size(size, name)
        data = stream.read(size + 1)
        return data if len(data) <= size else read_stream(stream, name, data)  # a pipe has no size


def read_stream(stream: BinaryIO, name: str, start: bytes = b"") -> bytes:
    data = start + stream.read(MAX_FILE_SIZE + 1 - len(start))
    check_size(len(data), name)
    return data


def _decoded(data: bytes, errors: str) -> str:
    """Decodes UTF-8, UTF-16 or UTF-32 without its byte order mark, and makes every line end an LF."""
    text = data.decode(detect_encoding(data), errors)
    return text.replace("\r\n" if "\n" in text else "\r", "\n")  # otherwise a lone CR may be part of a string


def readable_text(data: bytes) -> str:
    """Returns a file's text for searching or quoting. It accepts any bytes."""
    return _decoded(data, "replace")


def text_of(data: bytes, file: str) -> str:
    """Returns a file's text, in which bytes that are not UTF-8 are surrogate escapes."""
    try:
        text = _decoded(data, "surrogateescape")
    except UnicodeDecodeError as error:
        cause = f"this is neither a SPIR-V binary nor text (as {error.encoding.upper()}: {error.reason})"
        raise ShaderError(cause, SourceLocation(file)) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        cause = f"this is neither a SPIR-V binary nor text (line {line} has a NUL)"
        raise ShaderError(cause, SourceLocation(file))
    return text


def as_saved(data: bytes, file: str) -> bytes:
    """Returns GLSL, HLSL or Slang as the front ends take it: UTF-8 with LF, and no byte order mark."""
    text = text_of(data, file)
    if not text.isascii() and _BACKSLASH_AFTER_NON_ASCII.search(text) and _UNDECODED_BYTE.search(text):
        _check_comment_ends(text, file)
    return text.encode(errors="surrogateescape")


def _check_comment_ends(text: str, file: str) -> None:
    """Refuses a comment that would swallow code by what may be the second byte of a character."""
    for comment in _COMMENT_OR_STRING.finditer(text):
        end = comment[0].startswith("//") and _BACKSLASH_AFTER_NON_ASCII.search(comment[0])
        if end and any(line.strip()[:2] not in ("", "//") for line in comment[0][end.end() :].split("\n")):
            raise ShaderError(
                "this comment ends in the byte 0x5C, which is part of a character in Shift-JIS, GBK or "
                "Big5, but to a compiler is a backslash that hides the next line; save the file as UTF-8",
                SourceLocation(file, text.count("\n", 0, comment.start() + end.start()) + 1),
            )


def shortened(text: str, longest: int = 100) -> str:
    return text if len(text) <= longest else f"{text[:longest]}..."


def excerpt(line: str, column: int | None) -> str:
    """Returns a line to quote. A very long one is cut, or left out if the column lies beyond the cut."""
    return "" if column and column > _LONGEST_QUOTE else shortened(line, _LONGEST_QUOTE)
