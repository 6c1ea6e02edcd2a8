"""Reads and writes binary modules."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from shadercc.errors import ShaderError, SourceLocation
from shadercc.spirv.grammar import CORE, Entry
from shadercc.spirv.limits import MAX_ID_BOUND
from shadercc.spirv.magic import BYTE_ORDERS, MAGIC
from shadercc.spirv.module import Instruction, SpirvModule, decode_string
from shadercc.spirv.operands import ID_KINDS, Context

NEWEST_VERSION = 6
_HEADER_WORDS = 5
# For these common instructions, the first few words do not affect whether the operands fit the grammar. So
# the check of the remaining words can be cached.
_UNCHECKED_WORDS = {
    **dict.fromkeys(("OpName", "OpDecorate", "OpExecutionMode", "OpTypeImage"), 1),
    **dict.fromkeys(("OpMemberName", "OpMemberDecorate", "OpLoopMerge"), 2),
    **dict.fromkeys(("OpVariable", "OpTypePointer", "OpFunction", "OpSelectionMerge", "OpCapability"), 0),
}
_MOST_REMEMBERED = 20_000


@dataclass(slots=True, eq=False, repr=False)
class _Shape:
    """What the first word of an instruction tells."""

    entry: Entry
    count: int
    first_operand: int
    is_plain: bool  # its operands fit the grammar, whatever they are


# These caches serve all modules.
_shapes: dict[int, _Shape] = {}
_valid_operands: set[object] = set()


class _BinaryLocator:
    """Locates a word by its offset and instruction, and by the source line if OpLine gives one.

    It reads the words again. Holding the instructions would make a cycle, which only the collector frees.
    """

    def __init__(self, file: str, words: Sequence[int]) -> None:
        self._file = file
        self._words = words

    def location(self, position: int) -> SourceLocation:
        excerpt = f"at byte {4 * position} of {self._file}"
        words, at = self._words, _HEADER_WORDS
        strings: dict[int, Sequence[int]] = {}
        line: Sequence[int] = ()
        while at < position:
            name, operands = CORE.by_number[words[at] & 0xFFFF].name, words[at + 1 : at + (words[at] >> 16)]
            if name == "OpString":
                strings[operands[0]] = operands[1:]
            elif name in ("OpLine", "OpNoLine", "OpFunctionEnd"):
                line = operands
            at += words[at] >> 16
        if not _fault_at(words, at):
            entry = CORE.by_number[words[at] & 0xFFFF]
            id = words[at + 1 + entry.has_type] if entry.has_result else 0
            excerpt = f"{f'%{id} = ' if id else ''}{entry.name}, {excerpt}"
        if line and line[0] in strings:
            return SourceLocation(decode_string(strings[line[0]]), line[1], excerpt=excerpt)
        return SourceLocation(self._file, excerpt=excerpt)


def read_binary(data: bytes, file: str) -> SpirvModule:
    if len(data) % 4 or len(data) < 4 * _HEADER_WORDS:
        cause = f"the module is cut short: {len(data)} bytes are not a header and whole 32-bit words"
        raise ShaderError(cause, SourceLocation(file))
    words = struct.unpack(f"{BYTE_ORDERS[data[:4]]}{len(data) // 4}I", data)
    major, minor = words[1] >> 16, words[1] >> 8 & 0xFF
    if major != 1 or minor > NEWEST_VERSION:
        raise ShaderError(
            f"SPIR-V {major}.{minor} is not one of 1.0 to 1.{NEWEST_VERSION}", SourceLocation(file)
        )
    if (bound := words[3]) > MAX_ID_BOUND:
        raise ShaderError(
            f"the bound on ids is {bound:,}, and the limit is {MAX_ID_BOUND:,}", SourceLocation(file)
        )
    return SpirvModule(file, minor, words[2], bound, _instructions(words, _BinaryLocator(file, words), bound))


def _instructions(words: tuple[int, ...], source: _BinaryLocator, bound: int) -> list[Instruction]:
    instructions, context, at, size = [], Context(), _HEADER_WORDS, len(words)
    while at < size:
        shape = _shapes.get(words[at])
        if shape is None or at + shape.count > size:
            shape = _shape_at(words, at, source)
        entry, start, end = shape.entry, at + shape.first_operand, at + shape.count
        type_id = words[at + 1] if entry.has_type else 0
        id = words[start - 1] if entry.has_result else 0
        instruction = Instruction(entry, type_id, id, words[start:end], source, at)
        if entry.has_result and not 0 < id < bound:
            raise instruction.error(f"the id {id} is not above 0 and below the bound, {bound}")
        if not shape.is_plain:
            _check_operands(instruction, context)
        if id:
            context.record(instruction)
        instructions.append(instruction)
        at = end
    return instructions


def _fault_at(words: Sequence[int], at: int) -> str:
    """Returns why no instruction can begin at this word, or else nothing."""
    count, entry = words[at] >> 16, CORE.by_number.get(words[at] & 0xFFFF)
    if entry is None:
        return f"{words[at] & 0xFFFF} is not an opcode"
    if count < 1 + entry.has_type + entry.has_result:
        return f"{entry.name} cannot have a word count of {count}"
    if at + count > len(words):
        return f"the module is cut short: {entry.name} has {len(words) - at} of its {count} words"
    return ""


def _shape_at(words: Sequence[int], at: int, source: _BinaryLocator) -> _Shape:
    if cause := _fault_at(words, at):
        raise ShaderError(cause, source.location(at))
    count, entry = words[at] >> 16, CORE.by_number[words[at] & 0xFFFF]
    first_operand = 1 + entry.has_type + entry.has_result
    shape = _Shape(entry, count, first_operand, count - first_operand in _plain_lengths(entry))
    if len(_shapes) < _MOST_REMEMBERED:
        _shapes[words[at]] = shape
    return shape


def _check_operands(instruction: Instruction, context: Context) -> None:
    name, words = instruction.name, instruction.words
    key: object = None  # all that decides whether the operands fit
    if name in _UNCHECKED_WORDS and len(words) < 16:
        key = name, len(words), words[_UNCHECKED_WORDS[name] :]
    elif name == "OpConstant" and words:
        key = context.number_format("LiteralContextDependentNumber", instruction), len(words)
    elif name == "OpExtInst" and len(words) > 1:
        entry = context.table("LiteralExtInstInteger", instruction).by_number.get(words[1])
        if entry and len(words) - 2 in _plain_lengths(entry):
            return
    if key not in _valid_operands:
        context.decode(instruction)
        if key and len(_valid_operands) < _MOST_REMEMBERED:
            _valid_operands.add(key)


@cache
def _plain_lengths(entry: Entry) -> range:
    """The numbers of operand words with which an instruction is sure to fit the grammar."""
    required = [kind for kind, quantifier in entry.operands if not quantifier]
    if not all(kind in ID_KINDS or kind == "LiteralInteger" for kind in required):
        return range(0)
    repeats = entry.operands[len(required) :] in ((("IdRef", "*"),), (("LiteralInteger", "*"),))
    return range(len(required), 0xFFFF if repeats else len(required) + 1)


def write_binary(module: SpirvModule) -> bytes:
    words = [MAGIC, 1 << 16 | module.version << 8, module.generator, module.bound, 0]
    for instruction in module.instructions:
        entry = instruction.entry
        words.append(1 + entry.has_type + entry.has_result + len(instruction.words) << 16 | entry.number)
        if entry.has_type:
            words.append(instruction.type_id)
        if entry.has_result:
            words.append(instruction.id)
        words += instruction.words
    return struct.pack(f"<{len(words)}I", *words)
