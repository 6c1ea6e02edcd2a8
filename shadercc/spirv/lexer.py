"""The PLY lexer for SPIR-V assembly. Newlines are white space like any other."""

from functools import cache
from typing import Any, Protocol

from ply import lex

from shadercc.spirv.text import Text


class Token(Protocol):
    type: str
    value: str
    lexpos: int


class _Rules:
    """PLY tries the longest pattern first, so each one excludes the others by itself."""

    tokens = ("RESULT", "ID", "OPCODE", "INCLUDE", "STRING", "WORD")

    t_ignore = " \t\n\r\f\v\xa0"
    t_ignore_COMMENT = r";[^\n]*"
    # "%name =" is one token, which lets the parser see an instruction begin with no lookahead.
    t_RESULT = r'%[^\s;"=]+(?:\s|;[^\n]*\n)*+='
    t_ID = r'%[^\s;"=]+'
    t_OPCODE = r'(?:Op[A-Z])(?:[^\s;"=]*)'
    t_INCLUDE = r"\#[\ \t]*include\b"
    t_STRING = r'"(?:[^"\\]|\\[\s\S])*+"'
    t_WORD = r'[^\s;"%=\#]+'

    def t_error(self, token: Any) -> None:
        causes = {
            '"': "this string has no closing quote",
            "#": "SPIR-V assembly has no directive but #include; give source a suffix such as .frag or .hlsl",
            "=": "'=' must follow the id that an instruction defines, such as %name",
        }
        character = token.value[0]
        raise token.lexer.source.error(token.lexpos, causes.get(character, f"unexpected {character!r}"))


@cache
def _prototype() -> Any:
    return lex.lex(module=_Rules())


class Lexer:
    tokens = _Rules.tokens

    def __init__(self, source: Text) -> None:
        self.source = source
        self.first_skipped = 0 if source.start else None  # where a web page's extras begin
        self._lexer = _prototype().clone()
        self._lexer.source = source
        self._lexer.input(source.text)
        self._lexer.lexpos = source.start

    def token(self) -> Token | None:
        token: Token | None = self._lexer.token()
        while token and token.value == "|" and "".join(self.source.line_around(token.lexpos)).strip() == "|":
            if self.first_skipped is None:
                self.first_skipped = token.lexpos
            token = self._lexer.token()
        return token
