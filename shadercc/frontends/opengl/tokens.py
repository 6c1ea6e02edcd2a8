"""Splits preprocessed GLSL into tokens, and finds what its global declarations say."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_PIECE = re.compile(r"^[ \t]*#.*|[^\S\n]+|\n|\.?\d(?:[eE][-+]|[\w.])*|\w+|.", re.MULTILINE)
_STORAGES = ("in", "out", "uniform", "buffer")


class Tokens:
    """A text whose tokens can be replaced by index. White space and directives stay, so no line moves."""

    def __init__(self, text: str) -> None:
        self._pieces: list[str] = _PIECE.findall(text)
        self._positions = [at for at, each in enumerate(self._pieces) if each.strip()[:1] not in ("", "#")]
        self.words = [self._pieces[at] for at in self._positions]  # as they were

    def __getitem__(self, index: int) -> str:
        """Returns a token as it was, or "" outside the text."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def __setitem__(self, index: int, text: str) -> None:
        self._pieces[self._positions[index]] = text

    def insert_before(self, index: int, text: str) -> None:
        self[index] = text + self._pieces[self._positions[index]]

    def closing(self, opening: int) -> int:
        """Returns the index of the bracket that closes this one, or else of the last token."""
        depth = 0
        for at in range(opening, len(self.words)):
            depth += (self.words[at] in "([{") - (self.words[at] in ")]}")
            if not depth:
                return at
        return len(self.words) - 1

    def text(self) -> str:
        return "".join(self._pieces)


class Global(NamedTuple):
    """A name in a global declaration of inputs, outputs, uniforms or buffers."""

    storage: str
    name: str


def global_layouts(tokens: Tokens) -> dict[Global, frozenset[str]]:
    """Maps each such name, in the order of the source, to the words in its declaration's `layout`s."""
    found: dict[Global, frozenset[str]] = {}
    for names, layout in _declarations(tokens):
        storage = next((each for each in names if each in _STORAGES), "")
        for name in names if storage else ():
            found[Global(storage, name)] = found.get(Global(storage, name), frozenset()) | layout
    return found


def _declarations(tokens: Tokens) -> Iterator[tuple[list[str], frozenset[str]]]:
    """Yields the words of each declaration that are in no brackets, and the words of its `layout`s."""
    at, names, layout = 0, list[str](), set[str]()
    while at < len(tokens.words):
        word, is_function_body = tokens[at], tokens[at] == "{" and tokens[at - 1] == ")"
        end = tokens.closing(at) if word in "([{" else at
        if tokens[at - 1] == "layout":
            layout.update(tokens.words[at:end])
        if word == ";" or is_function_body:
            yield names, frozenset(layout)
            names, layout = [], set()
        elif word.isidentifier():
            names.append(word)
        at = end + 1
