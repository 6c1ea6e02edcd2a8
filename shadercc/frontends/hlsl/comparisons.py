"""Makes `!=` true for a NaN, and so a NaN true as a `bool`, as on Direct3D. DXC's SPIR-V gives false."""

from shadercc.spirv.editing import Editor

# The second is what DXC's optimiser makes of `!(a != b)`.
_REPLACEMENTS = {"OpFOrdNotEqual": "OpFUnordNotEqual", "OpFUnordEqual": "OpFOrdEqual"}


def repair_comparisons(editor: Editor) -> None:
    for at, each in enumerate(editor.code):
        if each.name in _REPLACEMENTS:
            editor.code[at] = editor.make(
                _REPLACEMENTS[each.name], *each.words, type=each.type_id, id=each.id
            )
