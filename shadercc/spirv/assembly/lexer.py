"""The PLY lexer for SPIR-V assembly. Newlines are white space like any other."""

import re
from functools import cache
from typing import Any, Protocol

from ply import lex

from shadercc.spirv.assembly.includes import Segment

_BAR_AT_LINE_END = re.compile(r"\|[^\S\n]*+$", re.MULTILINE)


class Token(Protocol):
    type: str
    value: str
    lexpos: int


class _Rules:
    """The token patterns.

    PLY tries the longest pattern first, so no two of them may depend on their order.
    """

    tokens = ("RESULT", "ID", "OPCODE", "STRING", "WORD")

    t_ignore = " \t\n\r\f\v\xa0"
    t_ignore_COMMENT = r";[^\n]*"
    # "%name =" is one token, which lets the parser see an instruction begin with no lookahead.
    t_RESULT = r'%[^\s;"=]+(?:\s|;[^\n]*\n)*+='
    t_ID = r'%[^\s;"=]+'
    t_OPCODE = r'(?:Op[A-Z])(?:[^\s;"=]*)'
    t_STRING = r'"(?:[^"\\]|\\[\s\S])*+"'
    t_WORD = r'[^\s;"%=\#]+'

    def t_error(self, token: Any) -> None:
        causes = {
            '"': "this string has no closing quote",
            "#": "SPIR-V assembly has no directive but #include; give source a suffix such as .frag or .hlsl",
            "=": "'=' must follow the id that an instruction defines, such as %name",
        }
        cause = causes.get(token.value[0], f"unexpected {token.value[0]!r}")
        if re.match(r"#[ \t]*include\b", token.value):
            cause = 'write an include as #include "name", on a line of its own'
        raise token.lexer.source.error(token.lexpos, cause)


@cache
def _prototype() -> Any:
    return lex.lex(module=_Rules())


class Lexer:
    tokens = _Rules.tokens

    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self.first_skipped = 0 if segment.source.start else None  # where text from a web page begins
        self._lexer = _prototype().clone()
        self._lexer.source = segment.source
        self._lexer.input(segment.source.text)
        self._lexer.lexpos, self._lexer.lexlen = segment.start, segment.end

    def token(self) -> Token | None:
        token: Token | None = self._lexer.token()
        while token and token.value == "|" and self._is_alone(token.lexpos):
            if self.first_skipped is None:
                self.first_skipped = token.lexpos
            token = self._lexer.token()
        return token

    def _is_alone(self, position: int) -> bool:
        source = self.segment.source
        ends_line = _BAR_AT_LINE_END.match(source.text, position)  # first, so that a line is copied once
        return ends_line is not None and not source.line_around(position)[0].strip()
