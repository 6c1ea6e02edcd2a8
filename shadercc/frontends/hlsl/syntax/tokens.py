"""Splits HLSL into tokens, each with its location in the user's files."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shadercc.errors import SourceLocation, UnsupportedError

STRING = r'"(?:[^"\\\n]|\\.)*+"'
# A number ends before a swizzle, as in `0.5.xxx` and `1.xx`.
TOKEN = (
    rf"[^\W\d]\w*+|{STRING}|'(?:[^'\\\n]|\\.)++'|0[xX]\w++"
    r"|(?:\d++(?:\.(?![xr])(?:\#INF|\d*+))?|\.\d++)(?:[eE][-+]?\d++)?\w*+"
    r"|<<=|>>=|\.\.\.|::|\+\+|--|&&|\|\||<<|>>|->|\#\#|[-+*/%&|^<>=!]=|\S"
)
# With `row_major` or `column_major`, this is the token that stands for #pragma pack_matrix.
PACKING = "shadercc_pack_"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    text: str
    file: str
    line: int
    column: int  # 0 where it is not known

    @property
    def location(self) -> SourceLocation:
        return SourceLocation(self.file, self.line, self.column or None)

    def refusal(self, cause: str) -> UnsupportedError:
        return refusal(cause, self.location)


def refusal(cause: str, location: SourceLocation) -> UnsupportedError:
    return UnsupportedError(f"{cause}; install DXC, or use another form", location)


def split(text: str) -> list[str]:
    return re.findall(TOKEN, text)


def closers(tokens: Sequence[Token]) -> dict[int, int]:
    """Pairs the brackets by index. One that is never closed ends with the source."""
    found: dict[int, int] = {}
    opened: list[int] = []
    for at, each in enumerate(tokens):
        if each.text in _CLOSERS:
            opened.append(at)
        elif opened and each.text == _CLOSERS[tokens[opened[-1]].text]:
            found[opened.pop()] = at
    return found | dict.fromkeys(opened, len(tokens) - 1)
