"""Makes a negative float convert to an unsigned 0, as on Direct3D. SPIR-V leaves that result undefined.

    uint(x)    becomes    uint(max(x, 0))

Direct3D also defines the results for NaN and for overflow. Those would cost several instructions at every
conversion, signed ones too, so they are left to the driver.
"""

from functools import cache

from shadercc.spirv.editing import Editor
from shadercc.spirv.grammar import extended_set
from shadercc.spirv.module import Instruction, encode_string

_GLSL = "GLSL.std.450"
_NEVER_NEGATIVE = ("OpConvertUToF", "OpConstantNull", "FAbs", "Fract", "Length", "Distance")
# The operands that make a result non-negative, if none of them is negative.
_SIGN_OPERANDS = {
    **dict.fromkeys(("OpConstantComposite", "OpCompositeConstruct"), slice(None)),
    **dict.fromkeys(("OpFAdd", "OpFMul", "OpVectorTimesScalar", "Fma", "FMin", "NMin"), slice(None)),
    **dict.fromkeys(("Floor", "Ceil", "Round", "RoundEven", "Trunc", "Sqrt"), slice(None)),
    **dict.fromkeys(("FClamp", "NClamp"), slice(1, None)),
    "OpCompositeExtract": slice(1),
    "OpVectorShuffle": slice(2),
}


def clamp_negative_floats(editor: Editor) -> None:
    if not any(each.name == "OpConvertFToU" for each in editor.code):
        return
    safe, code = _non_negative(editor), []
    zero = cache(lambda type: editor.declare("OpConstantNull", type=type))
    maximum = extended_set(_GLSL).by_name["FMax"].number
    for each in editor.code:
        if each.name == "OpConvertFToU" and each.words[0] not in safe:
            type = editor.definitions[each.words[0]].type_id
            operands = (_import_glsl(editor), maximum, each.words[0], zero(type))
            code.append(editor.make("OpExtInst", *operands, type=type))
            code.append(editor.make(each.name, code[-1].id, type=each.type_id, id=each.id))
        else:
            code.append(each)
    editor.code = code


def _import_glsl(editor: Editor) -> int:
    for each in editor.head:
        if each.name == "OpExtInstImport" and each.string(0) == _GLSL:
            return each.id
    editor.head.insert(0, editor.make("OpExtInstImport", *encode_string(_GLSL)))
    return editor.head[0].id


def _non_negative(editor: Editor) -> set[int]:
    """Finds the floats that need no clamp, such as `saturate(x) * 255 + 0.5`."""
    found: set[int] = set()
    for each in (*editor.globals, *editor.code):
        name, operands = each.name, each.words
        if name == "OpExtInst" and editor.definitions[operands[0]].string(0) == _GLSL:
            name, operands = extended_set(_GLSL).by_number[operands[1]].name, operands[2:]
        if (
            name in _NEVER_NEGATIVE
            or (name == "OpConstant" and not _has_sign(editor, each))
            or (name in ("FMax", "NMax") and not found.isdisjoint(operands))
            or (name in _SIGN_OPERANDS and found.issuperset(operands[_SIGN_OPERANDS[name]]))
        ):
            found.add(each.id)
    return found


def _has_sign(editor: Editor, constant: Instruction) -> bool:
    width = editor.definitions[constant.type_id].words[0]
    return bool(constant.words[-1] >> (width - 1) % 32 & 1)
