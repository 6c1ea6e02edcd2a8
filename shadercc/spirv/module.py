"""A module as a list of instructions, each of which knows where it was read."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from shadercc.errors import ShaderError, SourceLocation, UnsupportedError
from shadercc.spirv.grammar import Entry
from shadercc.spirv.opengl_notes import OpenGlNotes


class Locator(Protocol):
    def location(self, position: int) -> SourceLocation:
        """The location of a character in a text, or of a word in a binary."""


class Instruction:
    """One instruction. `words` are the operands after the result type and id, which are 0 if absent."""

    __slots__ = ("entry", "id", "locator", "name", "position", "type_id", "words")

    def __init__(
        self, entry: Entry, type_id: int, id: int, words: Sequence[int], locator: Locator, position: int
    ) -> None:
        self.entry = entry
        self.name = entry.name
        self.type_id = type_id
        self.id = id
        self.words = words
        self.locator = locator
        self.position = position

    def changed(self, entry: Entry, words: Sequence[int]) -> "Instruction":
        return Instruction(entry, self.type_id, self.id, words, self.locator, self.position)

    def string(self, start: int) -> str:
        return decode_string(self.words[start : self.string_end(start)])

    def string_end(self, start: int) -> int:
        """The index of the word after the string that begins at `start`."""
        for index in range(start, len(self.words)):
            if self.words[index] < 1 << 24:
                return index + 1
        raise self.error(f"a string in {self.name} has no terminating zero")

    def location(self) -> SourceLocation:
        return self.locator.location(self.position)

    def error(self, cause: str) -> ShaderError:
        return ShaderError(cause, self.location())

    def unsupported(self, cause: str) -> UnsupportedError:
        return UnsupportedError(cause, self.location())


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class SpirvModule:
    file: str
    version: int  # the minor version: 3 for SPIR-V 1.3
    generator: int
    bound: int
    instructions: list[Instruction]
    warnings: tuple[tuple[str, SourceLocation], ...] = ()
    opengl: OpenGlNotes | None = None


def encode_string(text: str) -> tuple[int, ...]:
    data = text.encode(errors="surrogateescape")
    count = len(data) // 4 + 1
    return struct.unpack(f"<{count}I", data.ljust(4 * count, b"\0"))


def decode_string(words: Sequence[int]) -> str:
    return struct.pack(f"<{len(words)}I", *words).partition(b"\0")[0].decode(errors="surrogateescape")


def join_words(words: Sequence[int]) -> int:
    """Returns the value of a literal of several words, which SPIR-V stores low word first."""
    return words[0] if len(words) == 1 else sum(word << 32 * index for index, word in enumerate(words))
