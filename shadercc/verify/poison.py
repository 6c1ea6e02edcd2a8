"""Replaces a module's undefined values with constants. A result that depends on the constant is undefined."""

from collections.abc import Sequence
from dataclasses import replace

from shadercc.spirv.grammar import CORE, name_of
from shadercc.spirv.module import Instruction, SpirvModule
from shadercc.spirv.numbers import float_to_bits

_INITIALISABLE = ("Function", "Private", "Output")
_UNDEFINED_COMPONENT = 0xFFFFFFFF


def poisoned(module: SpirvModule, number: int) -> SpirvModule:
    """Fills uninitialised variables, OpUndef and undefined shuffle components with a small number."""
    filler = _Filler(module, number)
    for instruction in module.instructions:
        filler.add(instruction)
    return replace(module, instructions=filler.globals + filler.functions, bound=filler.bound)


class _Filler:
    def __init__(self, module: SpirvModule, number: int) -> None:
        self.bound = module.bound
        self.globals: list[Instruction] = []
        self.functions: list[Instruction] = []
        self._number = number
        self._definitions = {each.id: each for each in module.instructions}
        self._constants: dict[int, int | None] = {}

    def add(self, instruction: Instruction) -> None:
        in_function = bool(self.functions) or instruction.name == "OpFunction"
        words = instruction.words
        if (
            instruction.name == "OpVariable"
            and len(words) == 1
            and name_of("StorageClass", words[0]) in _INITIALISABLE
        ):
            if value := self._constant(self._definitions[instruction.type_id].words[1]):
                instruction = instruction.changed(instruction.entry, [words[0], value])
        elif instruction.name == "OpUndef" and (value := self._constant(instruction.type_id)):
            made = self._definitions[value]
            instruction, in_function = instruction.changed(made.entry, made.words), False
        elif instruction.name == "OpVectorShuffle":
            chosen = [self._number % 2 if each == _UNDEFINED_COMPONENT else each for each in words[2:]]
            instruction = instruction.changed(instruction.entry, [*words[:2], *chosen])
        (self.functions if in_function else self.globals).append(instruction)

    def _constant(self, type_id: int) -> int | None:
        if type_id not in self._constants:
            type, self._constants[type_id] = self._definitions[type_id], None
            if definition := self._definition(type):
                made = Instruction(
                    CORE.by_name[definition[0]],
                    type_id,
                    self.bound,
                    definition[1],
                    type.locator,
                    type.position,
                )
                self._constants[type_id], self._definitions[made.id] = made.id, made
                self.globals.append(made)
                self.bound += 1
        return self._constants[type_id]

    def _definition(self, type: Instruction) -> tuple[str, Sequence[int]] | None:
        words = type.words
        match type.name:
            case "OpTypeBool":
                return "OpConstantTrue" if self._number % 2 else "OpConstantFalse", ()
            case "OpTypeInt" | "OpTypeFloat":
                bits = self._number if type.name == "OpTypeInt" else float_to_bits(self._number, words[0])
                return "OpConstant", [bits & 0xFFFFFFFF, bits >> 32][: 1 + (words[0] == 64)]
            case "OpTypeStruct":
                parts = list(words)
            case "OpTypeVector" | "OpTypeMatrix":
                parts = [words[0]] * words[1]
            case "OpTypeArray" if (
                length := self._definitions[words[1]]
            ).name == "OpConstant" and length.words[0] < 4096:
                parts = [words[0]] * length.words[0]
            case _:
                return None
        constants = [each for each in map(self._constant, parts) if each]
        return ("OpConstantComposite", constants) if len(constants) == len(parts) else None
