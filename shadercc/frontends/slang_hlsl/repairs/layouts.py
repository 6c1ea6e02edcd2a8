"""Rebuilds the type of a buffer with the offsets and strides that DXC gives it."""

import re
from enum import Enum, auto
from typing import NamedTuple

from shadercc.errors import ShaderError
from shadercc.frontends.hlsl.syntax.source import HlslType, HlslVariable, ParsedHlsl
from shadercc.frontends.slang_hlsl.repairs.editor import RepairEditor
from shadercc.frontends.slang_hlsl.repairs.retyping import unwrapped
from shadercc.spirv.module import Instruction

_REGISTER = 16  # bytes


class LayoutRule(Enum):
    CBUFFER = auto()
    STRUCTURED = auto()
    STD140 = auto()  # this and the next are relaxed: a vector needs only its components' alignment
    STD430 = auto()


class LaidOutType(NamedTuple):
    """A type with its layout."""

    id: int
    size: int
    alignment: int
    matrix_stride: int = 0


def _rounded(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


class Layouts:
    def __init__(self, editor: RepairEditor, source: ParsedHlsl) -> None:
        self._editor = editor
        self._source = source
        self._structs: dict[tuple[int, LayoutRule], LaidOutType] = {}
        self._arrays: dict[tuple[int, ...], int] = {}

    def block(self, old: Instruction, declared: HlslType, owner: HlslVariable, rule: LayoutRule) -> int:
        """Declares a new struct type for a constant buffer."""
        return self._struct(old, declared.name, owner, rule).id

    def structured(self, old: Instruction, element: HlslType, owner: HlslVariable, rule: LayoutRule) -> int:
        """Declares the block of a structured buffer, which holds a run-time array."""
        array = self._lay_out(self._editor.part(old), element, owner, rule)
        struct = self._editor.new_type("OpTypeStruct", array.id)
        self._decorate_layout(struct, 0, 0, array, element)
        return struct

    def _lay_out(
        self, old: Instruction, declared: HlslType, owner: HlslVariable, rule: LayoutRule
    ) -> LaidOutType:
        editor, old = self._editor, unwrapped(self._editor, old)
        if declared.is_single_row_or_column:
            raise owner.token.refusal(f"Slang cannot lay out '{owner.name}', a matrix of one row or column")
        if old.name.endswith("Array"):
            is_of_rows = declared.is_matrix and editor.part(old).name in (
                "OpTypeVector",
                "OpTypeInt",
                "OpTypeBool",
            )
            if is_of_rows and not declared.is_row_major:
                raise owner.token.refusal(f"Slang would read '{owner.name}' by rows: a matrix of integers or "
                                          "booleans in a buffer must be row_major")  # fmt: skip
            return self._array(old, self._lay_out(editor.part(old), declared, owner, rule), rule)
        if old.name == "OpTypeStruct":
            if declared.name not in self._source.structs:
                raise owner.token.refusal(f"the layout of '{owner.name}' cannot be found in Slang's code")
            if (old.id, rule) not in self._structs:
                self._structs[old.id, rule] = self._struct(old, declared.name, owner, rule)
            return self._structs[old.id, rule]
        if old.name == "OpTypeMatrix":
            return self._matrix(old, declared, owner, rule)
        scalar = editor.scalar(old)
        if scalar.name == "OpTypeBool" or declared.scalar == "bool":
            scalar = editor.definitions[editor.integer()]
        if scalar.name not in ("OpTypeInt", "OpTypeFloat"):
            raise owner.token.refusal(f"Slang cannot keep '{owner.name}' in a buffer")
        width, count = scalar.words[0] // 8, old.words[1] if old.name == "OpTypeVector" else 1
        is_vulkan = rule in (LayoutRule.STD140, LayoutRule.STD430)
        return LaidOutType(
            editor.shaped(scalar.id, old), width * count, width * (count + (count == 3) if is_vulkan else 1)
        )

    def _matrix(
        self, old: Instruction, declared: HlslType, owner: HlslVariable, rule: LayoutRule
    ) -> LaidOutType:
        if not declared.is_matrix:
            raise owner.token.refusal(
                f"the order of the matrix '{owner.name}' cannot be found in Slang's code"
            )
        row = self._editor.part(old)
        width = self._editor.part(row).words[0] // 8
        count, length = (
            (old.words[1], row.words[1]) if declared.is_row_major else (row.words[1], old.words[1])
        )
        if rule is LayoutRule.STRUCTURED:
            return LaidOutType(old.id, count * length * width, width, length * width)
        stride = _rounded(width * (length + (length == 3)), 1 if rule is LayoutRule.STD430 else _REGISTER)
        if rule is LayoutRule.CBUFFER:
            return LaidOutType(old.id, (count - 1) * stride + length * width, _REGISTER, stride)
        return LaidOutType(old.id, count * stride, stride, stride)

    def _array(self, old: Instruction, element: LaidOutType, rule: LayoutRule) -> LaidOutType:
        alignment = _rounded(
            element.alignment, _REGISTER if rule in (LayoutRule.CBUFFER, LayoutRule.STD140) else 1
        )
        stride = _rounded(element.size, alignment)
        key = (stride, element.id, *old.words[1:])
        if key not in self._arrays:
            self._arrays[key] = self._editor.new_type(old.name, *key[1:])
            self._editor.decorations[self._arrays[key]]["ArrayStride"] = [stride]
        last = element.size if rule is LayoutRule.CBUFFER else stride
        size = (self._editor.length(old) - 1) * stride + last
        return LaidOutType(self._arrays[key], size, alignment, element.matrix_stride)

    def _struct(self, old: Instruction, name: str, owner: HlslVariable, rule: LayoutRule) -> LaidOutType:
        editor, members = self._editor, self._members(old, name, owner)
        parts = [
            self._lay_out(editor.part(old, at), each.type, each, rule) for at, each in enumerate(members)
        ]
        struct = editor.new_type("OpTypeStruct", *(each.id for each in parts))
        editor.names[struct] = name.rpartition(".")[2]
        end = size = 0
        # Loose globals that have a register come first, and the others follow them.
        for at in sorted(range(len(parts)), key=lambda at: not members[at].register):
            given = _given_offset(members[at])
            offset = self._next_offset(end, parts[at], rule) if given is None else given
            size = max(size, offset + parts[at].size)
            end = size if members[at].register else offset + parts[at].size
            editor.name_member(struct, at, editor.member_names.get((old.id, at), ""))
            self._decorate_layout(struct, at, offset, parts[at], members[at].type)
            if members[at].type.scalar.startswith("min1") and self._is_32_bits(parts[at]):
                editor.decorate_member(struct, at, "RelaxedPrecision")
        alignment = max((each.alignment for each in parts), default=1)
        alignment = _rounded(alignment, _REGISTER if rule in (LayoutRule.CBUFFER, LayoutRule.STD140) else 1)
        return LaidOutType(
            struct, size if rule is LayoutRule.CBUFFER else _rounded(size, alignment), alignment
        )

    def _is_32_bits(self, laid_out: LaidOutType) -> bool:
        type = self._editor.definitions[laid_out.id]
        while type.name not in ("OpTypeInt", "OpTypeFloat"):
            type = self._editor.part(type)
        return type.words[0] == 32

    def _members(self, old: Instruction, name: str, owner: HlslVariable) -> list[HlslVariable]:
        by_name = {each.name: each for each in self._source.structs.get(name, [])}
        found = [by_name.get(self._editor.member_names.get((old.id, at), "")) for at in range(len(old.words))]
        if name in self._source.bases and found and not found[0]:
            found[0] = HlslVariable(owner.token, self._source.bases[name])
        if not all(found):
            raise owner.token.refusal(f"the layout of '{owner.name}' cannot be found in Slang's code")
        return [each for each in found if each]

    def _next_offset(self, end: int, member: LaidOutType, rule: LayoutRule) -> int:
        type = self._editor.definitions[member.id]
        if rule is LayoutRule.STRUCTURED or type.name != "OpTypeVector":
            return _rounded(end, member.alignment)
        width = member.size // type.words[1]
        offset = _rounded(end, width if width <= 4 else member.alignment)
        straddles = offset % _REGISTER + member.size > _REGISTER
        return _rounded(offset, _REGISTER) if straddles else offset

    def _decorate_layout(
        self, struct: int, index: int, offset: int, member: LaidOutType, declared: HlslType
    ) -> None:
        self._editor.decorate_member(struct, index, "Offset", offset)
        if member.matrix_stride:  # a row of HLSL is a column of SPIR-V
            self._editor.decorate_member(struct, index, "MatrixStride", member.matrix_stride)
            self._editor.decorate_member(struct, index, "ColMajor" if declared.is_row_major else "RowMajor")


def _given_offset(member: HlslVariable) -> int | None:
    if "vk::offset" in member.attributes:
        return member.number("vk::offset")
    if not (member.packoffset or member.register):
        return None
    match = re.fullmatch(r"[cC](\d{1,7})(?:\.([xyzwrgba]))?", "".join(member.packoffset or member.register))
    if not match:
        raise ShaderError(f"the offset of '{member.name}' must look like c2 or c2.y", member.token.location)
    return _REGISTER * int(match[1]) + 4 * ("xyzwrgba".index(match[2] or "x") % 4)
