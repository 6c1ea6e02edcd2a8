"""The instructions and enumerants of SPIR-V, read from the generated table beside this file."""

import json
import sys
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

_TABLE = json.loads(Path(__file__).with_name("grammar.json").read_bytes())


class Operand(NamedTuple):
    kind: str
    quantifier: str = ""  # "?" for optional, "*" for any number


class Entry:
    """An instruction or an enumerant."""

    __slots__ = ("_needs", "has_result", "has_type", "name", "names", "number", "operands")

    def __init__(self, row: str) -> None:
        names, number, operands, self._needs = row.split("|", 3)
        self.names = names.split()
        self.name = sys.intern(self.names[0])
        self.number = int(number)
        self.has_type, self.has_result, self.operands = _signature(operands)

    @property
    def version(self) -> int:
        """The minor version that made it core."""
        return int(self._needs.split("|")[0])

    @property
    def capabilities(self) -> list[str]:
        return self._needs.split("|")[1].split()

    @property
    def extensions(self) -> list[str]:
        return self._needs.split("|")[2].split()


@cache
def _signature(operands: str) -> tuple[bool, bool, tuple[Operand, ...]]:
    """Returns whether there is a result type, whether there is a result id, and what follows those."""
    kinds = operands.split()
    has_type, has_result = "IdResultType" in kinds, "IdResult" in kinds
    return has_type, has_result, tuple(map(_operand, kinds[has_type + has_result :]))


@cache
def _operand(text: str) -> Operand:
    kind = text.rstrip("?*")
    return Operand(kind, text[len(kind) :])


class Table:
    """An instruction set, or the enumerants of one operand kind."""

    def __init__(self, rows: list[str], is_mask: bool = False) -> None:
        entries = [Entry(row) for row in rows]
        self.is_mask = is_mask
        self.by_name = {name: entry for entry in entries for name in entry.names}
        self.by_number = {entry.number: entry for entry in reversed(entries)}

    def entries(self, word: int) -> list[Entry] | None:
        """Returns the entries for a word, a mask's in ascending order, or None if any is unknown."""
        bits = [1 << bit for bit in range(word.bit_length()) if word >> bit & 1] if self.is_mask else []
        found = [self.by_number[number] for number in bits or [word] if number in self.by_number]
        return found if len(found) == (len(bits) or 1) else None


class OpenTable(Table):
    """An instruction set that later revisions may extend. Its operands are all ids, in any number."""

    def __init__(self, rows: list[str]) -> None:
        super().__init__(rows)
        for entry in self.by_number.values():
            entry.operands = (Operand("IdRef", "*"),)

    def entries(self, word: int) -> list[Entry]:
        return super().entries(word) or [Entry(f"{word}|{word}|IdRef*|0||")]


CORE = Table(_TABLE["instructions"][""])


@cache
def enumerants(kind: str) -> Table:
    is_mask = kind in _TABLE["masks"]
    return Table(_TABLE["masks" if is_mask else "enums"][kind], is_mask)


def is_enumerated(kind: str) -> bool:
    return kind in _TABLE["enums"] or kind in _TABLE["masks"]


def name_of(kind: str, word: int) -> str:
    return enumerants(kind).by_number[word].name


def names_of(kind: str, mask: int) -> list[str]:
    return [entry.name for entry in enumerants(kind).entries(mask) or () if entry.number]


def extended_set_names() -> list[str]:
    return [name for name in _TABLE["instructions"] if name]


@lru_cache(maxsize=64)
def extended_set(name: str) -> Table:
    known = [key for key in extended_set_names() if key in (name, name.rstrip("0123456789"))]
    rows = _TABLE["instructions"][known[0]] if known else []
    return Table(rows) if rows and not name.startswith("NonSemantic.") else OpenTable(rows)
