"""Builds the type of a buffer anew, with the offsets and strides that DXC gives it."""

import re
from enum import Enum, auto
from typing import NamedTuple

from shadercc.errors import ShaderError
from shadercc.frontends.hlsl.syntax.source import Source, Type, Variable
from shadercc.frontends.slang_hlsl.repairs.editor import Module
from shadercc.frontends.slang_hlsl.repairs.retyping import unwrapped
from shadercc.spirv.module import Instruction

_REGISTER = 16  # bytes


class Rule(Enum):
    CBUFFER = auto()
    STRUCTURED = auto()
    STD140 = auto()  # this and the next are relaxed: a vector needs only its components' alignment
    STD430 = auto()


class Laid(NamedTuple):
    """A type with its layout."""

    id: int
    size: int
    alignment: int
    matrix_stride: int = 0


def _rounded(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


class Layouts:
    def __init__(self, module: Module, source: Source) -> None:
        self._module = module
        self._source = source
        self._structs: dict[tuple[int, Rule], Laid] = {}
        self._arrays: dict[tuple[int, ...], int] = {}

    def block(self, old: Instruction, declared: Type, owner: Variable, rule: Rule) -> int:
        """A struct of its own, for a constant buffer."""
        return self._struct(old, declared.name, owner, rule).id

    def structured(self, old: Instruction, element: Type, owner: Variable, rule: Rule) -> int:
        """A struct that holds a run-time array."""
        array = self._laid(self._module.part(old), element, owner, rule)
        struct = self._module.new_type("OpTypeStruct", array.id)
        self._place(struct, 0, 0, array, element)
        return struct

    def _laid(self, old: Instruction, declared: Type, owner: Variable, rule: Rule) -> Laid:
        module, old = self._module, unwrapped(self._module, old)
        if declared.is_thin:
            raise owner.token.refusal(f"Slang cannot lay out '{owner.name}', a matrix of one row or column")
        if old.name.endswith("Array"):
            is_of_rows = declared.is_matrix and module.part(old).name in (
                "OpTypeVector",
                "OpTypeInt",
                "OpTypeBool",
            )
            if is_of_rows and not declared.is_row_major:
                raise owner.token.refusal(f"Slang would read '{owner.name}' by rows: a matrix of integers or "
                                          "booleans in a buffer must be row_major")  # fmt: skip
            return self._array(old, self._laid(module.part(old), declared, owner, rule), rule)
        if old.name == "OpTypeStruct":
            if declared.name not in self._source.structs:
                raise owner.token.refusal(f"the layout of '{owner.name}' cannot be told from Slang's code")
            if (old.id, rule) not in self._structs:
                self._structs[old.id, rule] = self._struct(old, declared.name, owner, rule)
            return self._structs[old.id, rule]
        if old.name == "OpTypeMatrix":
            return self._matrix(old, declared, owner, rule)
        scalar = module.scalar(old)
        if scalar.name == "OpTypeBool" or declared.scalar == "bool":
            scalar = module.definitions[module.integer()]
        if scalar.name not in ("OpTypeInt", "OpTypeFloat"):
            raise owner.token.refusal(f"Slang cannot keep '{owner.name}' in a buffer")
        width, count = scalar.words[0] // 8, old.words[1] if old.name == "OpTypeVector" else 1
        is_vulkan = rule in (Rule.STD140, Rule.STD430)
        return Laid(
            module.shaped(scalar.id, old), width * count, width * (count + (count == 3) if is_vulkan else 1)
        )

    def _matrix(self, old: Instruction, declared: Type, owner: Variable, rule: Rule) -> Laid:
        if not declared.is_matrix:
            raise owner.token.refusal(
                f"the order of the matrix '{owner.name}' cannot be told from Slang's code"
            )
        row = self._module.part(old)
        width = self._module.part(row).words[0] // 8
        count, length = (
            (old.words[1], row.words[1]) if declared.is_row_major else (row.words[1], old.words[1])
        )
        if rule is Rule.STRUCTURED:
            return Laid(old.id, count * length * width, width, length * width)
        stride = _rounded(width * (length + (length == 3)), 1 if rule is Rule.STD430 else _REGISTER)
        if rule is Rule.CBUFFER:
            return Laid(old.id, (count - 1) * stride + length * width, _REGISTER, stride)
        return Laid(old.id, count * stride, stride, stride)

    def _array(self, old: Instruction, element: Laid, rule: Rule) -> Laid:
        alignment = _rounded(element.alignment, _REGISTER if rule in (Rule.CBUFFER, Rule.STD140) else 1)
        stride = _rounded(element.size, alignment)
        key = (stride, element.id, *old.words[1:])
        if key not in self._arrays:
            self._arrays[key] = self._module.new_type(old.name, *key[1:])
            self._module.decorations[self._arrays[key]]["ArrayStride"] = [stride]
        last = element.size if rule is Rule.CBUFFER else stride
        size = (self._module.length(old) - 1) * stride + last
        return Laid(self._arrays[key], size, alignment, element.matrix_stride)

    def _struct(self, old: Instruction, name: str, owner: Variable, rule: Rule) -> Laid:
        module, members = self._module, self._members(old, name, owner)
        parts = [self._laid(module.part(old, at), each.type, each, rule) for at, each in enumerate(members)]
        struct = module.new_type("OpTypeStruct", *(each.id for each in parts))
        module.names[struct] = name.rpartition(".")[2]
        end = size = 0
        # Loose globals that have a register come first, and the others follow them.
        for at in sorted(range(len(parts)), key=lambda at: not members[at].register):
            given = _given_offset(members[at])
            offset = self._next_offset(end, parts[at], rule) if given is None else given
            size = max(size, offset + parts[at].size)
            end = size if members[at].register else offset + parts[at].size
            module.name_member(struct, at, module.member_names.get((old.id, at), ""))
            self._place(struct, at, offset, parts[at], members[at].type)
            if members[at].type.scalar.startswith("min1") and self._is_32_bits(parts[at]):
                module.decorate_member(struct, at, "RelaxedPrecision")
        alignment = max((each.alignment for each in parts), default=1)
        alignment = _rounded(alignment, _REGISTER if rule in (Rule.CBUFFER, Rule.STD140) else 1)
        return Laid(struct, size if rule is Rule.CBUFFER else _rounded(size, alignment), alignment)

    def _is_32_bits(self, laid: Laid) -> bool:
        type = self._module.definitions[laid.id]
        while type.name not in ("OpTypeInt", "OpTypeFloat"):
            type = self._module.part(type)
        return type.words[0] == 32

    def _members(self, old: Instruction, name: str, owner: Variable) -> list[Variable]:
        by_name = {each.name: each for each in self._source.structs.get(name, [])}
        found = [by_name.get(self._module.member_names.get((old.id, at), "")) for at in range(len(old.words))]
        if name in self._source.bases and found and not found[0]:
            found[0] = Variable(owner.token, self._source.bases[name])
        if not all(found):
            raise owner.token.refusal(f"the layout of '{owner.name}' cannot be told from Slang's code")
        return [each for each in found if each]

    def _next_offset(self, end: int, member: Laid, rule: Rule) -> int:
        type = self._module.definitions[member.id]
        if rule is Rule.STRUCTURED or type.name != "OpTypeVector":
            return _rounded(end, member.alignment)
        width = member.size // type.words[1]
        offset = _rounded(end, width if width <= 4 else member.alignment)
        straddles = offset % _REGISTER + member.size > _REGISTER
        return _rounded(offset, _REGISTER) if straddles else offset

    def _place(self, struct: int, index: int, offset: int, member: Laid, declared: Type) -> None:
        self._module.decorate_member(struct, index, "Offset", offset)
        if member.matrix_stride:  # a row of HLSL is a column of SPIR-V
            self._module.decorate_member(struct, index, "MatrixStride", member.matrix_stride)
            self._module.decorate_member(struct, index, "ColMajor" if declared.is_row_major else "RowMajor")


def _given_offset(member: Variable) -> int | None:
    if "vk::offset" in member.attributes:
        return member.number("vk::offset")
    if not (member.packoffset or member.register):
        return None
    place = re.fullmatch(r"[cC](\d{1,7})(?:\.([xyzwrgba]))?", "".join(member.packoffset or member.register))
    if not place:
        raise ShaderError(f"the place of '{member.name}' must be such as c2 or c2.y", member.token.place)
    return _REGISTER * int(place[1]) + 4 * ("xyzwrgba".index(place[2] or "x") % 4)
