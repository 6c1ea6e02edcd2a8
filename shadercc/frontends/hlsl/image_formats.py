"""Removes the formats that a front end guesses for images. In HLSL, only the host's view has one.

An image keeps its format if the source gives it, or if it has atomics, which need 32 or 64 bits everywhere.
"""

from shadercc.errors import SourceLocation, UnsupportedError
from shadercc.frontends.hlsl.declarations import PreprocessedHlsl
from shadercc.spirv.editing import Editor
from shadercc.spirv.module import Instruction

_FORMAT = 6  # among the operands of OpTypeImage
_DERIVING = ("OpAccessChain", "OpInBoundsAccessChain", "OpLoad", "OpCopyObject")
_CAPABILITIES = {
    "OpImageRead": "StorageImageReadWithoutFormat",
    "OpImageSparseRead": "StorageImageReadWithoutFormat",
    "OpImageWrite": "StorageImageWriteWithoutFormat",
}


def forget_guessed_formats(editor: Editor, declared: PreprocessedHlsl, file: str) -> None:
    images = {each: editor.innermost(editor.pointee(each)) for each in editor.variables("UniformConstant")}
    guessed = {
        each.id: each.id
        for each, type in images.items()
        if type.name == "OpTypeImage"
        and type.words[_FORMAT]
        and editor.names.get(each.id) not in declared.with_formats
    }
    roots = dict(guessed)  # the image variable that each value comes from
    for each in editor.code if guessed else ():
        if each.name in _DERIVING and each.words[0] in roots:
            roots[each.id] = roots[each.words[0]]
        elif each.name == "OpImageTexelPointer" and each.words[0] in roots:
            guessed.pop(roots[each.words[0]], None)
        elif each.name in ("OpFunctionCall", "OpStore", "OpPhi", "OpSelect") and not roots.keys().isdisjoint(
            each.words[1:] if each.name != "OpStore" else each.words[1:2]
        ):
            raise UnsupportedError(
                "a writable texture or typed buffer is chosen at run time", SourceLocation(file)
            )
    for variable in (each for each in images if each.id in guessed):
        editor.retype(variable, _formatless(editor, editor.pointee(variable)))
    for at, each in enumerate(editor.code if guessed else ()):
        if roots.get(each.id) in guessed:
            type = _formatless(editor, editor.definitions[each.type_id])
            editor.code[at] = editor.make(each.name, *each.words, type=type, id=each.id)
        elif each.name in _CAPABILITIES and roots.get(each.words[0]) in guessed:
            editor.require(_CAPABILITIES[each.name])


def _formatless(editor: Editor, type: Instruction) -> int:
    words = list(type.words)
    if type.name == "OpTypeImage":
        words[_FORMAT] = 0
    else:  # an array, or a pointer
        at = type.name == "OpTypePointer"
        words[at] = _formatless(editor, editor.definitions[words[at]])
    return editor.declare(type.name, *words)
