"""Finds the files that `#include MACRO` may name, for every combination of its macros' definitions.

Macros can expand without bound, so the work is limited. A name that is missed for that reason is treated
like any other include that the scan cannot foresee.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice, product
from typing import Any

from ply import cpp, lex

_MOST_COMBINATIONS = 4096
_LONGEST_TEXT = 2048  # of a definition, or of any step of an expansion
_MOST_WORK = 2_000_000  # for one source, in characters handled
_WORK_TO_START = 100
_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r'\s*["<](.+)[">]\s*')
# PLY prints a complaint for any definition that does not match this.
_NAME = r"\s*+[A-Za-z_]\w*+"
_WELL_FORMED = re.compile(rf"{_NAME}(?:\s|$|\(\)|\((?:{_NAME}\s*,)*(?:{_NAME}|\s*\.\.\.)\s*\))", re.ASCII)


class _TooLong(Exception):
    pass


class _OutOfWork(Exception):
    pass


class MacroNames:
    """Expands the macros in #include lines. `definitions` may grow between calls."""

    def __init__(self, definitions: Mapping[str, set[str]]) -> None:
        self._definitions = definitions
        self._work = 0
        self._expanded = cache(self._expand)

    def names(self, expressions: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """Takes pairs of an expression and its file, and yields pairs of an included name and that file."""
        with suppress(_OutOfWork):
            for expression, file in expressions:
                for choice in islice(product(*self._choices(expression)), _MOST_COMBINATIONS):
                    self._spend(10 + len(choice))
                    if name := self._expanded(expression, choice):
                        yield name, file

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise _OutOfWork

    def _choices(self, expression: str) -> list[list[str]]:
        """Returns the definitions of each macro that an expression reaches."""
        choices: dict[str, list[str]] = {}
        texts = [expression]
        for text in texts:
            self._spend(len(text))
            for word in _WORD.findall(text):
                if word in self._definitions and word not in choices:
                    choices[word] = sorted(self._definitions[word])
                    texts += choices[word]
        return list(choices.values())

    def _expand(self, expression: str, definitions: tuple[str, ...]) -> str | None:
        self._spend(_WORK_TO_START)
        preprocessor = _Preprocessor(self._spend)
        # The first two are how PLY fails on a macro that is not well formed.
        with suppress(IndexError, AttributeError, RecursionError, _TooLong):
            for definition in definitions:
                tokens = preprocessor.tokenize(definition)
                if _WELL_FORMED.match(definition):
                    preprocessor.define(tokens)
            tokens = preprocessor.expand_macros(preprocessor.tokenize(expression))
            if match := _QUOTED.fullmatch("".join(token.value for token in tokens)):
                return match[1]
        return None


class _Preprocessor(cpp.Preprocessor):  # type: ignore[misc]
    def __init__(self, spend: Callable[[int], None]) -> None:
        self._spend = spend
        super().__init__(_lexer().clone())

    def error(self, *_: object) -> None:
        """Ignores an error, since the compiler will report it."""

    def tokenize(self, text: str) -> Any:
        self._meter(len(text))
        return super().tokenize(text)

    def expand_macros(self, tokens: list[Any], expanded: object = None) -> Any:
        self._meter(sum(len(each.value) for each in tokens))
        result = super().expand_macros(tokens, expanded)
        self._meter(sum(len(each.value) for each in result))
        return result

    def _meter(self, size: int) -> None:
        self._spend(1 + size)
        if size > _LONGEST_TEXT:
            raise _TooLong


@cache
def _lexer() -> Any:
    return lex.lex(module=cpp, errorlog=lex.NullLogger())
