"""Makes a negative float convert to an unsigned 0, as on Direct3D. SPIR-V leaves that result undefined.

    uint(x)    becomes    uint(max(x, 0))

That much is cheap, so every target gets it. `spirv/conventions/direct3d/arithmetic.py` replaces it where a
NaN or an overflow needs a repair too.
"""

from functools import cache

from shadercc.spirv.editing import Editor
from shadercc.spirv.module import Instruction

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
    for each in editor.code:
        if each.name == "OpConvertFToU" and each.words[0] not in safe:
            type = editor.definitions[each.words[0]].type_id
            code.append(editor.make_extended("FMax", each.words[0], zero(type), type=type))
            code.append(editor.make(each.name, code[-1].id, type=each.type_id, id=each.id))
        else:
            code.append(each)
    editor.code = code


def _non_negative(editor: Editor) -> set[int]:
    """Finds the floats that need no clamp, such as `saturate(x) * 255 + 0.5`."""
    found: set[int] = set()
    for each in (*editor.globals, *editor.code):
        name, operands = editor.operation(each)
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
