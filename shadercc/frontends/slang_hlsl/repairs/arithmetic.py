"""Repairs the instructions that Slang chooses whatever their types, and defines what SPIR-V leaves open."""

from collections.abc import Callable

from shadercc.frontends.slang_hlsl.repairs.editor import Module
from shadercc.spirv.grammar import extended_set
from shadercc.spirv.module import Instruction

_GLSL = "GLSL.std.450"
_DEFINED = {"FMin": "NMin", "FMax": "NMax", "Round": "RoundEven"}  # Slang's leave NaN and halves open


def repair_arithmetic(module: Module) -> None:
    module.rewrite(lambda each: each.name in _RULES and _RULES[each.name](module, each))
    for variable in module.variables("Private"):  # a static variable starts at zero
        if len(variable.words) == 1 and _is_data(module, module.pointee(variable)):
            zero = module.declare("OpConstantNull", type=module.pointee(variable).id)
            module.globals.remove(variable)
            module.globals.append(
                module.make("OpVariable", *variable.words, zero, type=variable.type_id, id=variable.id)
            )


def _is_data(module: Module, type: Instruction) -> bool:
    type = module.innermost(type)
    if type.name == "OpTypeStruct":
        return all(_is_data(module, module.definitions[each]) for each in type.words)
    return type.name in ("OpTypeBool", "OpTypeInt", "OpTypeFloat", "OpTypeVector", "OpTypeMatrix")


def _extended(module: Module, each: Instruction) -> object:
    if module.definitions[each.words[0]].string(0) != _GLSL:
        return None
    name, operands = extended_set(_GLSL).by_number[each.words[1]].name, each.words[2:]
    scalar = module.scalar(module.definitions[each.type_id])
    if name in _DEFINED:
        number = extended_set(_GLSL).by_name[_DEFINED[name]].number
        return module.add(each.name, each.type_id, each.words[0], number, *operands, id=each.id)
    if name == "Fma" and scalar.name == "OpTypeInt":
        product = module.add("OpIMul", each.type_id, *operands[:2])
        return module.add("OpIAdd", each.type_id, product, operands[2], id=each.id)
    if name == "SAbs" and not scalar.words[1]:
        return module.add("OpCopyObject", each.type_id, operands[0], id=each.id)
    return None


def _logical_not(module: Module, each: Instruction) -> object:
    """Slang gives `!v` the type of `v`."""
    type = module.definitions[each.type_id]
    scalar = module.scalar(type)
    if scalar.name == "OpTypeBool":
        return None
    is_float, truths = scalar.name == "OpTypeFloat", module.shaped(module.declare("OpTypeBool"), type)
    zero = module.declare("OpConstantNull", type=type.id)
    is_zero = module.add("OpFOrdEqual" if is_float else "OpIEqual", truths, each.words[0], zero)
    words = module.definitions[module.shaped(module.integer(), type)]
    number = module.add(
        "OpSelect", words.id, is_zero, *(module.splat(module.constant(e), words) for e in (1, 0))
    )
    conversion = "OpConvertUToF" if is_float else "OpBitcast" if scalar.words[0] == 32 else "OpSConvert"
    return module.add("OpCopyObject" if words is type else conversion, type.id, number, id=each.id)


def _shift(module: Module, each: Instruction) -> object:
    """HLSL uses only the low bits of the count."""
    width, count = module.scalar(module.definitions[each.type_id]).words[0], module.definitions[each.words[1]]
    if _is_below(module, count, width):
        return None
    type = module.type_of(count.id)
    mask = module.splat(module.constant(width - 1, module.scalar(type).id), type)
    return module.add(
        each.name,
        each.type_id,
        each.words[0],
        module.add("OpBitwiseAnd", type.id, count.id, mask),
        id=each.id,
    )


def _is_below(module: Module, value: Instruction, limit: int) -> bool:
    if value.name == "OpConstant":
        return value.words[0] < limit
    parts = (_is_below(module, module.definitions[each], limit) for each in value.words)
    if value.name in ("OpConstantComposite", "OpCompositeConstruct", "OpBitcast"):
        return module.scalar(module.type_of(value.words[0])).name == "OpTypeInt" and all(parts)
    return value.name == "OpBitwiseAnd" and _is_below(module, module.definitions[value.words[1]], limit)


def _integer_dot(module: Module, each: Instruction) -> object:
    """These instructions need a feature that `dot` and `mul` do not."""
    type = module.type_of(each.words[0])
    if type.name != "OpTypeVector" or type.words[0] != each.type_id:
        return None
    products = module.add("OpIMul", type.id, *each.words[:2])
    total, *rest = (
        module.add("OpCompositeExtract", each.type_id, products, at) for at in range(type.words[1])
    )
    for part in rest:
        total = module.add("OpIAdd", each.type_id, total, part, id=each.id if part == rest[-1] else 0)
    return total


_RULES: dict[str, Callable[[Module, Instruction], object]] = {
    "OpExtInst": _extended,
    "OpLogicalNot": _logical_not,
    **dict.fromkeys(("OpShiftLeftLogical", "OpShiftRightLogical", "OpShiftRightArithmetic"), _shift),
    **dict.fromkeys(("OpSDot", "OpUDot"), _integer_dot),
}
