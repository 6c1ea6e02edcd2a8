"""Repairs the instructions that Slang chooses without a look at their types."""

from shadercc.frontends.slang_hlsl.module import Module
from shadercc.spirv.grammar import extended_set
from shadercc.spirv.module import Instruction

_GLSL = "GLSL.std.450"


def repair_arithmetic(module: Module) -> None:
    sets = {each.id for each in module.head if each.name == "OpExtInstImport" and each.string(0) == _GLSL}

    def rule(each: Instruction) -> object:
        if each.name != "OpExtInst" or each.words[0] not in sets:
            return None
        name, operands = extended_set(_GLSL).by_number[each.words[1]].name, each.words[2:]
        scalar = module.scalar(module.definitions[each.type_id])
        if name == "Fma" and scalar.name == "OpTypeInt":
            product = module.add("OpIMul", each.type_id, *operands[:2])
            return module.add("OpIAdd", each.type_id, product, operands[2], id=each.id)
        if name == "SAbs" and not scalar.words[1]:
            return module.add("OpCopyObject", each.type_id, operands[0], id=each.id)
        return None

    module.rewrite(rule)
