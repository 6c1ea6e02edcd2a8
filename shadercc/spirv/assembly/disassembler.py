"""Writes a module as assembly, with ids named after what they are."""

import re

from shadercc.spirv.module import Instruction, SpirvModule, join_words
from shadercc.spirv.operands import ID_KINDS, DecodedOperand, decode_all

_RESULT_COLUMN = 15
_INTEGER_NAMES = {8: "char", 16: "short", 32: "int", 64: "long"}
_FLOAT_NAMES = {16: "half", 32: "float", 64: "double"}
# A newline after a carriage return is quoted too, or it would be read back as a Windows line ending.
_NEEDS_QUOTING = re.compile(r'["\\]|(?<=\r)\n')


def disassemble(module: SpirvModule, friendly_names: bool = True) -> str:
    decoded = list(decode_all(module.instructions))
    names = _Names()
    if friendly_names:
        for instruction, operands in decoded:
            names.learn(instruction, operands)
    lines = ["; SPIR-V", f"; Version: 1.{module.version}", f"; Bound: {module.bound}"]
    for instruction, operands in decoded:
        if instruction.name == "OpFunction":
            lines.append("")
        result = f"%{names[instruction.id]} = " if instruction.entry.has_result else ""
        parts = [result.rjust(_RESULT_COLUMN) + instruction.name]
        if instruction.entry.has_type:
            parts.append(f"%{names[instruction.type_id]}")
        parts += (_spell(instruction, operand, names) for operand in operands)
        lines.append(" ".join(parts))
    return "\n".join(lines) + "\n"


def _spell(instruction: Instruction, operand: DecodedOperand, names: "_Names") -> str:
    if operand.kind in ID_KINDS:
        return f"%{names[instruction.words[operand.start]]}"
    if operand.number:
        return operand.number.spell(join_words(instruction.words[operand.start : operand.end]))
    if operand.kind == "LiteralString":
        return '"' + _NEEDS_QUOTING.sub(r"\\\g<0>", instruction.string(operand.start)) + '"'
    text = "|".join(entry.name for entry in operand.entries)
    return text.removeprefix("Op") if operand.kind == "LiteralSpecConstantOpInteger" else text


class _Names:
    def __init__(self) -> None:
        self._by_id: dict[int, str] = {}
        self._repeats: dict[str, int] = {}

    def __getitem__(self, id: int) -> str:
        return self._by_id.get(id) or str(id)

    def learn(self, instruction: Instruction, operands: list[DecodedOperand]) -> None:
        if instruction.name == "OpName":
            self._suggest(instruction.words[0], instruction.string(1).partition("(")[0])
        elif instruction.name == "OpDecorate" and operands[1].entries[0].name == "BuiltIn":
            self._suggest(instruction.words[0], f"gl_{operands[2].entries[0].name}")
        elif instruction.name.startswith(("OpType", "OpConstant")) and instruction.id:
            self._suggest(instruction.id, self._describe(instruction, operands))

    def _describe(self, instruction: Instruction, operands: list[DecodedOperand]) -> str:
        words = instruction.words
        match instruction.name:
            case "OpTypeInt":
                return ("" if words[1] else "u") + _INTEGER_NAMES.get(words[0], f"int{words[0]}")
            case "OpTypeFloat":
                return operands[1].entries[0].name if len(words) > 1 else _FLOAT_NAMES[words[0]]
            case "OpTypeVector":
                return f"v{words[1]}{self[words[0]]}"
            case "OpTypeMatrix":
                return f"mat{words[1]}{self[words[0]]}"
            case "OpTypeArray":
                return f"_arr_{self[words[0]]}_{self[words[1]]}"
            case "OpTypeRuntimeArray":
                return f"_runtimearr_{self[words[0]]}"
            case "OpTypePointer":
                return f"_ptr_{operands[0].entries[0].name}_{self[words[1]]}"
            case "OpTypeFunction":
                return f"_fn_{self[words[0]]}"
            case "OpConstant":
                return (
                    f"{self[instruction.type_id]}_{_spell(instruction, operands[0], self).replace('-', 'n')}"
                )
            case "OpConstantTrue" | "OpConstantFalse":
                return instruction.name.removeprefix("OpConstant").lower()
        return (
            instruction.name.removeprefix("OpType").lower() if instruction.name.startswith("OpType") else ""
        )

    def _suggest(self, id: int, preferred_name: str) -> None:
        if id in self._by_id or not preferred_name:
            return
        # A name of digits alone would clash with an id that has none.
        name = base = re.sub(r"\W|^(?=\d)", "_", preferred_name[:80], flags=re.ASCII)
        while name in self._repeats:
            self._repeats[base] += 1
            name = f"{base}_{self._repeats[base]}"
        self._repeats[name] = 0
        self._by_id[id] = name
