"""The PLY parser for SPIR-V assembly. It splits tokens into instructions; the assembler checks operands."""

import copy
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from ply import yacc

from shadercc.errors import suggestion
from shadercc.sources.reading import shortened
from shadercc.spirv.assembly.lexer import Lexer, Token
from shadercc.spirv.grammar import CORE

MAX_WORDS = 0xFFFF
TOO_LONG = f"an instruction cannot be longer than {MAX_WORDS} words"

_Action = Callable[["_Rules", Any], None]


class Statement(NamedTuple):
    result: Token | None
    opcode: Token
    operands: list[Token]


class _Unexpected(Exception):
    def __init__(self, token: Token | None) -> None:
        self.token = token


def _rule(productions: str) -> Callable[[_Action], _Action]:
    """Attaches productions to an action. PLY reads them from docstrings, which `python -OO` would remove."""

    def attach(action: _Action) -> _Action:
        action.__doc__ = productions
        return action

    return attach


class _Rules:
    tokens = Lexer.tokens
    start = "statements"

    @_rule("statements :\n operands :")
    def p_empty(self, p: Any) -> None:
        p[0] = []

    @_rule("statements : statements statement")
    def p_statements(self, p: Any) -> None:
        p.parser.on_statement(p[2])

    @_rule("operands : operands ID\n | operands WORD\n | operands STRING")
    def p_operands(self, p: Any) -> None:
        p[0] = p[1]
        p[0].append(p.slice[2])
        if len(p[0]) > MAX_WORDS:
            raise p.lexer.segment.source.error(p.slice[2].lexpos, TOO_LONG)

    @_rule("statement : RESULT OPCODE operands")
    def p_definition(self, p: Any) -> None:
        p[0] = Statement(p.slice[1], p.slice[2], p[3])

    @_rule("statement : OPCODE operands")
    def p_instruction(self, p: Any) -> None:
        p[0] = Statement(None, p.slice[1], p[2])

    def p_error(self, token: Token | None) -> None:
        raise _Unexpected(token)


@cache
def _prototype() -> Any:
    return yacc.yacc(module=_Rules(), write_tables=False, debug=False)


def parse(lexer: Lexer, on_statement: Callable[[Statement], None]) -> None:
    """Calls `on_statement` as each statement ends. A whole file's tokens would take fifty times its size."""
    parser = copy.copy(_prototype())  # a parser holds its state, and SCons parses on several threads
    parser.on_statement = on_statement
    try:
        parser.parse(lexer=lexer)
    except _Unexpected as unexpected:
        token, (source, _, end) = unexpected.token, lexer.segment
        position = token.lexpos if token else len(source.text[:end].rstrip())
        found = "the end of the file" if end == len(source.text) else "an #include"
        if token:
            found = f"'{shortened(token.value)}'{suggestion(token.value, CORE.by_name)}"
        raise source.error(position, f"expected a SPIR-V opcode, found {found}") from None
