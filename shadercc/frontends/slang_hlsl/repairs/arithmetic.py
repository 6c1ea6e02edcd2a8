"""Repairs arithmetic for which Slang's instruction has the wrong type or an undefined result."""

from collections.abc import Callable

from shadercc.frontends.slang_hlsl.repairs.editor import RepairEditor
from shadercc.spirv.grammar import extended_set
from shadercc.spirv.module import Instruction

_GLSL = "GLSL.std.450"
# The instructions that Slang chooses leave the results for NaN and for halves undefined.
_WELL_DEFINED = {"FMin": "NMin", "FMax": "NMax", "Round": "RoundEven"}


def repair_arithmetic(editor: RepairEditor) -> None:
    editor.rewrite(lambda each: each.name in _RULES and _RULES[each.name](editor, each))
    for variable in editor.variables("Private"):  # a static variable starts at zero
        if len(variable.words) == 1 and _is_data(editor, editor.pointee(variable)):
            zero = editor.declare("OpConstantNull", type=editor.pointee(variable).id)
            editor.globals.remove(variable)
            editor.globals.append(
                editor.make("OpVariable", *variable.words, zero, type=variable.type_id, id=variable.id)
            )


def _is_data(editor: RepairEditor, type: Instruction) -> bool:
    type = editor.innermost(type)
    if type.name == "OpTypeStruct":
        return all(_is_data(editor, editor.definitions[each]) for each in type.words)
    return type.name in ("OpTypeBool", "OpTypeInt", "OpTypeFloat", "OpTypeVector", "OpTypeMatrix")


def _extended(editor: RepairEditor, each: Instruction) -> object:
    if editor.definitions[each.words[0]].string(0) != _GLSL:
        return None
    name, operands = extended_set(_GLSL).by_number[each.words[1]].name, each.words[2:]
    scalar = editor.scalar(editor.definitions[each.type_id])
    if name in _WELL_DEFINED:
        number = extended_set(_GLSL).by_name[_WELL_DEFINED[name]].number
        return editor.add(each.name, each.type_id, each.words[0], number, *operands, id=each.id)
    if name == "Fma" and scalar.name == "OpTypeInt":
        product = editor.add("OpIMul", each.type_id, *operands[:2])
        return editor.add("OpIAdd", each.type_id, product, operands[2], id=each.id)
    if name == "SAbs" and not scalar.words[1]:
        return editor.add("OpCopyObject", each.type_id, operands[0], id=each.id)
    return None


def _logical_not(editor: RepairEditor, each: Instruction) -> object:
    """Repairs `!v` of a number, to which Slang gives the type of `v`."""
    type = editor.definitions[each.type_id]
    scalar = editor.scalar(type)
    if scalar.name == "OpTypeBool":
        return None
    is_float, truths = scalar.name == "OpTypeFloat", editor.shaped(editor.declare("OpTypeBool"), type)
    zero = editor.declare("OpConstantNull", type=type.id)
    is_zero = editor.add("OpFOrdEqual" if is_float else "OpIEqual", truths, each.words[0], zero)
    words = editor.definitions[editor.shaped(editor.integer(), type)]
    number = editor.add(
        "OpSelect", words.id, is_zero, *(editor.splat(editor.constant(e), words) for e in (1, 0))
    )
    conversion = "OpConvertUToF" if is_float else "OpBitcast" if scalar.words[0] == 32 else "OpSConvert"
    return editor.add("OpCopyObject" if words is type else conversion, type.id, number, id=each.id)


def _shift(editor: RepairEditor, each: Instruction) -> object:
    """Masks a shift's count, since HLSL uses only its low bits."""
    width, count = editor.scalar(editor.definitions[each.type_id]).words[0], editor.definitions[each.words[1]]
    if _is_below(editor, count, width):
        return None
    type = editor.type_of(count.id)
    mask = editor.splat(editor.constant(width - 1, editor.scalar(type).id), type)
    return editor.add(
        each.name,
        each.type_id,
        each.words[0],
        editor.add("OpBitwiseAnd", type.id, count.id, mask),
        id=each.id,
    )


def _is_below(editor: RepairEditor, value: Instruction, limit: int) -> bool:
    if value.name == "OpConstant":
        return value.words[0] < limit
    parts = (_is_below(editor, editor.definitions[each], limit) for each in value.words)
    if value.name in ("OpConstantComposite", "OpCompositeConstruct", "OpBitcast"):
        return editor.scalar(editor.type_of(value.words[0])).name == "OpTypeInt" and all(parts)
    return value.name == "OpBitwiseAnd" and _is_below(editor, editor.definitions[value.words[1]], limit)


def _integer_dot(editor: RepairEditor, each: Instruction) -> object:
    """Expands an integer dot product, whose instruction needs a feature that `dot` and `mul` do not."""
    type = editor.type_of(each.words[0])
    if type.name != "OpTypeVector" or type.words[0] != each.type_id:
        return None
    products = editor.add("OpIMul", type.id, *each.words[:2])
    total, *rest = (
        editor.add("OpCompositeExtract", each.type_id, products, at) for at in range(type.words[1])
    )
    for part in rest:
        total = editor.add("OpIAdd", each.type_id, total, part, id=each.id if part == rest[-1] else 0)
    return total


_RULES: dict[str, Callable[[RepairEditor, Instruction], object]] = {
    "OpExtInst": _extended,
    "OpLogicalNot": _logical_not,
    **dict.fromkeys(("OpShiftLeftLogical", "OpShiftRightLogical", "OpShiftRightArithmetic"), _shift),
    **dict.fromkeys(("OpSDot", "OpUDot"), _integer_dot),
}
