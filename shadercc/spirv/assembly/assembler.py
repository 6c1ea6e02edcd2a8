"""Turns assembly text into a module."""

import re
from collections.abc import Sequence
from functools import partial

from shadercc.errors import ShaderError, SourceLocation, suggestion
from shadercc.sources.includes import BESIDE, Includes
from shadercc.sources.reading import shortened
from shadercc.spirv import grammar
from shadercc.spirv.assembly.includes import Segment, segments
from shadercc.spirv.assembly.lexer import Lexer, Token
from shadercc.spirv.assembly.parser import MAX_WORDS, TOO_LONG, Statement, parse
from shadercc.spirv.assembly.text import AssemblyText
from shadercc.spirv.assembly.versions import lowest_version
from shadercc.spirv.binary import NEWEST_VERSION
from shadercc.spirv.module import Instruction, SpirvModule, encode_string
from shadercc.spirv.numbers import WORD, NumberFormat, split_words
from shadercc.spirv.operands import ID_KINDS, Context, ExpectedOperands, describe

_AFTER_NAME = re.compile(r"[\s;=]")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_LONGEST_NUMBER = 1100  # the exact value of any double fits
_WEB_PAGE_WARNING = "skipped text that a web page adds: prose above '; SPIR-V' and lines holding only '|'"


def assemble(data: bytes, file: str, includes: Includes = BESIDE) -> SpirvModule:
    assembler = _Assembler()
    for segment in segments(data, file, includes):
        assembler.add(segment)
    if not assembler.instructions:
        raise ShaderError("the file holds no instructions", SourceLocation(file))
    assembler.check_ids()
    version = assembler.version if assembler.version is not None else lowest_version(assembler.instructions)
    return SpirvModule(file, version, 0, len(assembler.ids) + 1, assembler.instructions, assembler.warnings)


class _Assembler:
    def __init__(self) -> None:
        self.instructions: list[Instruction] = []
        self.ids: dict[str, int] = {}  # numbered in order of appearance, as spirv-as does
        self.version: int | None = None
        self.warnings: tuple[tuple[str, SourceLocation], ...] = ()
        self._definitions: dict[int, Instruction] = {}
        self._first_mentions: list[tuple[AssemblyText, int]] = []
        self._context = Context()

    def add(self, segment: Segment) -> None:
        source, lexer = segment.source, Lexer(segment)
        if self.version is None and segment.start == source.start:
            self._read_version(source)
        parse(lexer, partial(self._add_instruction, source))
        if lexer.first_skipped is not None and not self.warnings:
            self.warnings = (
                (_WEB_PAGE_WARNING, SourceLocation(source.file, source.location(lexer.first_skipped).line)),
            )

    def check_ids(self) -> None:
        for name, number in self.ids.items():
            if number not in self._definitions:
                source, position = self._first_mentions[number - 1]
                defined = (other for other, each in self.ids.items() if each in self._definitions)
                raise source.error(
                    position, f"{shortened(name)} is never defined{suggestion(name, defined, 0.75)}"
                )

    def _read_version(self, source: AssemblyText) -> None:
        if comment := source.version_comment():
            self.version = int(comment[2])
            if comment[1] != "1" or self.version > NEWEST_VERSION:
                cause = f"SPIR-V {comment[1]}.{comment[2]} is not one of 1.0 to 1.{NEWEST_VERSION}"
                raise source.error(comment.start(1), cause)

    def _add_instruction(self, source: AssemblyText, statement: Statement) -> None:
        result, opcode, tokens = statement
        entry = grammar.CORE.by_name.get(opcode.value)
        if entry is None:
            nearest = suggestion(opcode.value, grammar.CORE.by_name, cutoff=0)
            raise source.error(opcode.lexpos, f"unknown opcode '{shortened(opcode.value)}'{nearest}")
        words: list[int] = []
        instruction = Instruction(entry, 0, 0, words, source, (result or opcode).lexpos)
        if entry.has_result != (result is not None):
            cause = f"needs a result: write '%name = {opcode.value}'" if entry.has_result else "has no result"
            raise instruction.error(f"{opcode.value} {cause}")
        if entry.has_type:
            if not tokens:
                raise instruction.error(f"{opcode.value} lacks its result type")
            instruction.type_id = self._id(source, tokens[0], instruction)
        if result:
            self._define(source, result, instruction)
        self._encode_operands(source, tokens[entry.has_type :], instruction, words)
        if 1 + entry.has_type + entry.has_result + len(words) > MAX_WORDS:
            raise instruction.error(TOO_LONG)
        self._context.record(instruction)
        self.instructions.append(instruction)

    def _define(self, source: AssemblyText, result: Token, instruction: Instruction) -> None:
        name = _AFTER_NAME.split(result.value, 1)[0]
        instruction.id = self._number(name, source, result.lexpos)
        earlier = self._definitions.setdefault(instruction.id, instruction)
        if earlier is not instruction:
            location = earlier.location()
            raise instruction.error(
                f"{shortened(name)} is already defined, at {location.file}:{location.line}"
            )

    def _number(self, name: str, source: AssemblyText, position: int) -> int:
        if name not in self.ids:
            self._first_mentions.append((source, position))
            self.ids[name] = len(self._first_mentions)
        return self.ids[name]

    def _id(self, source: AssemblyText, token: Token, instruction: Instruction) -> int:
        if token.type == "ID":
            return self._number(token.value, source, token.lexpos)
        if token.value[0] == "!":
            return _parse_number(source, token, WORD)
        raise _misplaced(source, token, f"{instruction.name} expects an id such as %name here")

    def _encode_operands(
        self, source: AssemblyText, tokens: list[Token], instruction: Instruction, words: list[int]
    ) -> None:
        expected = ExpectedOperands(instruction.entry)
        for index, token in enumerate(tokens):
            if token.value[0] == "!":
                # After a raw word, each operand is whatever it looks like.
                for each in tokens[index:]:
                    kind = {"ID": "IdRef", "STRING": "LiteralString"}.get(each.type, "LiteralInteger")
                    words += self._encode(source, each, kind, instruction, expected)
                self._context.decode(instruction)
                return
            next_kind = expected.take()
            if next_kind is None:
                raise _misplaced(source, token, f"{instruction.name} takes no more operands")
            words += self._encode(source, token, next_kind, instruction, expected)
        if missing := expected.missing():
            raise instruction.error(f"{instruction.name} lacks {describe(missing)}")

    def _encode(
        self,
        source: AssemblyText,
        token: Token,
        kind: str,
        instruction: Instruction,
        expected: ExpectedOperands,
    ) -> Sequence[int]:
        if kind in ID_KINDS:
            return (self._id(source, token, instruction),)
        if token.type != ("STRING" if kind == "LiteralString" else "WORD"):
            raise _misplaced(source, token, f"{instruction.name} expects {describe(kind)} here")
        if kind == "LiteralString":
            text = "".join(_ESCAPE.split(token.value[1:-1]))
            must_be_known = instruction.name == "OpExtInstImport" and not text.startswith("NonSemantic.")
            if must_be_known and not grammar.extended_set(text).by_name:
                cause = f"unknown extended instruction set '{shortened(text)}'"
                raise source.error(token.lexpos, cause + suggestion(text, grammar.extended_set_names()))
            return encode_string(text)
        if number := self._context.number_format(kind, instruction):
            return split_words(_parse_number(source, token, number), number)
        entries = _look_up(source, token, kind, self._context.table(kind, instruction))
        expected.chose(kind, entries)
        return (sum(entry.number for entry in entries),)


def _look_up(source: AssemblyText, token: Token, kind: str, table: grammar.Table) -> list[grammar.Entry]:
    prefix = "Op" if table is grammar.CORE else ""
    is_numbered = kind == "LiteralExtInstInteger" and token.value.isdecimal()
    if is_numbered and (numbered := table.entries(_parse_number(source, token, WORD))):
        return numbered
    entries = set()
    for name in token.value.split("|") if table.is_mask else [token.value]:
        entry = table.by_name.get(prefix + name)
        if entry is None:
            valid = (each.removeprefix(prefix) for each in table.by_name)
            nearest = _opcode_hint(source, token) or suggestion(name, valid, cutoff=0)
            position = token.lexpos + token.value.index(name)
            raise source.error(position, f"'{shortened(name)}' is not {describe(kind)}{nearest}")
        entries.add(entry)
    return sorted(entries, key=lambda entry: entry.number)


def _parse_number(source: AssemblyText, token: Token, number: NumberFormat) -> int:
    if len(token.value) > _LONGEST_NUMBER:
        raise source.error(token.lexpos, f"a number cannot be longer than {_LONGEST_NUMBER} characters")
    try:
        return number.parse(token.value.removeprefix("!"))
    except ValueError as error:
        raise source.error(token.lexpos, f"{error}{_opcode_hint(source, token)}") from None


def _misplaced(source: AssemblyText, token: Token, cause: str) -> ShaderError:
    found = shortened(token.value)
    return source.error(token.lexpos, f"unexpected '{found}': {cause}{_opcode_hint(source, token)}")


def _opcode_hint(source: AssemblyText, token: Token) -> str:
    """Suggests an opcode for a word that begins a line, which is more likely a typo than an operand."""
    begins_line = token.type == "WORD" and not source.line_around(token.lexpos)[0].strip()
    return suggestion(token.value, grammar.CORE.by_name, cutoff=0.75) if begins_line else ""
