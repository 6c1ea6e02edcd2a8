"""Reads and writes binary modules."""

import struct
from collections.abc import Sequence
from functools import cache

from shadercc.errors import ShaderError, SourceLocation
from shadercc.spirv.grammar import CORE, Entry
from shadercc.spirv.limits import MAX_ID_BOUND
from shadercc.spirv.magic import BYTE_ORDERS, MAGIC
from shadercc.spirv.module import Instruction, SpirvModule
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
_valid_operands: set[object] = set()  # the cache, which all modules share


class _BinaryLocator:
    """Locates a word by its offset and instruction, and by the source line if OpLine gives one."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.instructions: list[Instruction] = []

    def location(self, position: int) -> SourceLocation:
        excerpt = f"at byte {4 * position} of {self.file}"
        strings: dict[int, Instruction] = {}
        line: Sequence[int] = ()
        for each in self.instructions:
            if each.position == position:
                excerpt = f"{f'%{each.id} = ' if each.id else ''}{each.name}, {excerpt}"
                break
            if each.name == "OpString":
                strings[each.id] = each
            elif each.name in ("OpLine", "OpNoLine", "OpFunctionEnd"):
                line = each.words
        if line and line[0] in strings:
            return SourceLocation(strings[line[0]].string(0), line[1], excerpt=excerpt)
        return SourceLocation(self.file, excerpt=excerpt)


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
    source, context, at = _BinaryLocator(file), Context(), _HEADER_WORDS
    while at < len(words):
        instruction = _read_instruction(words, at, source)
        source.instructions.append(instruction)
        if instruction.entry.has_result and not 0 < instruction.id < bound:
            raise instruction.error(f"the id {instruction.id} is not above 0 and below the bound, {bound}")
        if len(instruction.words) not in _plain_lengths(instruction.entry):
            rest = instruction.entry, instruction.words[_UNCHECKED_WORDS.get(instruction.name, 0) :]
            if rest not in _valid_operands:
                context.decode(instruction)
                if (
                    instruction.name in _UNCHECKED_WORDS
                    and len(rest[1]) < 16
                    and len(_valid_operands) < _MOST_REMEMBERED
                ):
                    _valid_operands.add(rest)
        context.record(instruction)
        at += words[at] >> 16
    return SpirvModule(file, minor, words[2], bound, source.instructions)


def _read_instruction(words: Sequence[int], at: int, source: _BinaryLocator) -> Instruction:
    count, entry = words[at] >> 16, CORE.by_number.get(words[at] & 0xFFFF)
    if entry is None:
        raise ShaderError(f"{words[at] & 0xFFFF} is not an opcode", source.location(at))
    first_operand = at + 1 + entry.has_type + entry.has_result
    if at + count < first_operand:
        raise ShaderError(f"{entry.name} cannot have a word count of {count}", source.location(at))
    if at + count > len(words):
        cause = f"the module is cut short: {entry.name} has {len(words) - at} of its {count} words"
        raise ShaderError(cause, source.location(at))
    type_id = words[at + 1] if entry.has_type else 0
    result = words[first_operand - 1] if entry.has_result else 0
    return Instruction(entry, type_id, result, words[first_operand : at + count], source, at)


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
