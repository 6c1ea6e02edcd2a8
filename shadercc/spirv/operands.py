"""Determines each operand's kind, which depends on the operands before it and on earlier instructions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shadercc.spirv import grammar
from shadercc.spirv.grammar import Entry, Operand, Table
from shadercc.spirv.module import Instruction
from shadercc.spirv.numbers import FLOAT32, FLOAT_FORMATS, WORD, IntFormat, NumberFormat, word_count

ID_KINDS = frozenset({"IdRef", "IdScope", "IdMemorySemantics"})

_PAIRS = {
    "PairLiteralIntegerIdRef": ("CaseLiteral", "IdRef"),
    "PairIdRefLiteralInteger": ("IdRef", "LiteralInteger"),
    "PairIdRefIdRef": ("IdRef", "IdRef"),
}


class ExpectedOperands:
    """The operands that an instruction may still take."""

    def __init__(self, entry: Entry) -> None:
        self._stack = list(reversed(entry.operands))

    def take(self) -> str | None:
        """The kind of the next operand, or None if there may be no more."""
        if not self._stack:
            return None
        kind = (self._stack[-1] if self._stack[-1].quantifier == "*" else self._stack.pop()).kind
        if kind in _PAIRS:
            kind, second = _PAIRS[kind]
            self._stack.append(Operand(second))
        return kind

    def chose(self, kind: str, entries: Sequence[Entry]) -> None:
        """Adds the further operands that the chosen enumerants or nested instruction take."""
        if kind == "LiteralExtInstInteger":
            self._stack.clear()
        for entry in reversed(entries):
            self._stack += reversed(entry.operands)

    def missing(self) -> str | None:
        return next((kind for kind, quantifier in reversed(self._stack) if not quantifier), None)


class DecodedOperand(NamedTuple):
    kind: str
    start: int
    end: int
    entries: Sequence[Entry] = ()  # for enumerants and nested instructions
    number: NumberFormat | None = None


class Context:
    """What earlier instructions say about the operands of later ones."""

    def __init__(self) -> None:
        self._formats: dict[int, NumberFormat] = {}  # of number types, and of their values
        self._sets: dict[int, Table] = {}

    def record(self, instruction: Instruction) -> None:
        words = instruction.words
        if instruction.type_id in self._formats:
            self._formats[instruction.id] = self._formats[instruction.type_id]
        elif instruction.name == "OpTypeInt":
            if not 0 < words[0] <= 64:
                raise instruction.error(f"an integer type cannot have {words[0]} bits")
            self._formats[instruction.id] = IntFormat(words[0], bool(words[1]))
        elif instruction.name == "OpTypeFloat":
            encoding = grammar.name_of("FPEncoding", words[1]) if len(words) > 1 else ""
            if (words[0], encoding) not in FLOAT_FORMATS:
                raise instruction.error(f"a float type cannot have {words[0]} bits")
            self._formats[instruction.id] = FLOAT_FORMATS[words[0], encoding]
        elif instruction.name == "OpExtInstImport":
            self._sets[instruction.id] = grammar.extended_set(instruction.string(0))

    def number_format(self, kind: str, instruction: Instruction) -> NumberFormat | None:
        """The format of a numeric operand; None for any other kind."""
        if kind == "LiteralContextDependentNumber":
            if instruction.type_id not in self._formats:
                raise instruction.error(f"the type of {instruction.name} must be an integer or float type")
            return self._formats[instruction.type_id]
        if kind == "CaseLiteral":
            selector = self._formats.get(instruction.words[0])
            if not isinstance(selector, IntFormat):
                raise instruction.error("the selector of OpSwitch must be an integer defined before it")
            return selector
        return WORD if kind == "LiteralInteger" else FLOAT32 if kind == "LiteralFloat" else None

    def table(self, kind: str, instruction: Instruction) -> Table:
        """The names that an operand may take."""
        if kind == "LiteralExtInstInteger":
            if instruction.words[0] not in self._sets:
                raise instruction.error(f"the set of {instruction.name} must come from OpExtInstImport")
            return self._sets[instruction.words[0]]
        return grammar.CORE if kind == "LiteralSpecConstantOpInteger" else grammar.enumerants(kind)

    def decode(self, instruction: Instruction) -> list[DecodedOperand]:
        """Splits an instruction's words into operands, and checks that they fit the grammar."""
        expected, operands, at = ExpectedOperands(instruction.entry), [], 0
        while at < len(instruction.words):
            kind = expected.take()
            if kind is None:
                raise instruction.error(f"{instruction.name} has more operands than it takes")
            operand = self._decode_operand(kind, instruction, at)
            if operand.entries:
                expected.chose(kind, operand.entries)
            operands.append(operand)
            at = operand.end
        if at > len(instruction.words):
            raise instruction.error(f"{instruction.name} ends in the middle of a number")
        if missing := expected.missing():
            raise instruction.error(f"{instruction.name} lacks {describe(missing)}")
        return operands

    def _decode_operand(self, kind: str, instruction: Instruction, at: int) -> DecodedOperand:
        if kind in ID_KINDS:
            return DecodedOperand(kind, at, at + 1)
        if kind == "LiteralString":
            return DecodedOperand(kind, at, instruction.string_end(at))
        if number := self.number_format(kind, instruction):
            return DecodedOperand(kind, at, at + word_count(number), number=number)
        entries = self.table(kind, instruction).entries(instruction.words[at])
        if entries is None:
            raise instruction.error(f"{instruction.words[at]} is not {describe(kind)}")
        return DecodedOperand(kind, at, at + 1, entries)


def decode_all(instructions: Sequence[Instruction]) -> Iterator[tuple[Instruction, list[DecodedOperand]]]:
    context = Context()
    for instruction in instructions:
        yield instruction, context.decode(instruction)
        context.record(instruction)


def describe(kind: str) -> str:
    if kind.startswith(("Id", "Pair")):
        return "an id"
    if grammar.is_enumerated(kind):
        name = kind.rpartition(":")[2]
        return f"{'an' if name[0] in 'AEIO' else 'a'} {name}"
    names = {
        "LiteralString": "a quoted string",
        "LiteralExtInstInteger": "an instruction of this extended set",
        "LiteralSpecConstantOpInteger": "an opcode without its 'Op'",
    }
    return names.get(kind, "a number")
