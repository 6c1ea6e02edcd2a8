"""Turns each matrix of integers into an array of rows. Slang does that only for 32-bit integers."""

from shadercc.errors import SourceLocation
from shadercc.frontends.hlsl.syntax.tokens import refusal
from shadercc.frontends.slang_hlsl.repairs.editor import RepairEditor
from shadercc.spirv.module import Instruction

_MATRIX_OPERATIONS = ("OpTranspose", "OpMatrixTimes", "OpVectorTimesMatrix", "OpOuterProduct")


def lower_integer_matrices(editor: RepairEditor, file: str) -> None:
    types = (each for each in editor.globals if each.name == "OpTypeMatrix")
    matrices = [each for each in types if editor.scalar(editor.part(each)).name != "OpTypeFloat"]
    ids = {each.id for each in matrices}
    for each in editor.code if matrices else ():
        if each.name.startswith(_MATRIX_OPERATIONS) and ids & {
            editor.type_of(word).id for word in each.words
        }:
            raise refusal("Slang cannot multiply or transpose this matrix of integers", SourceLocation(file))
    for each in matrices:
        length = editor.definitions[editor.constant(each.words[1])]
        array = editor.make("OpTypeArray", each.words[0], length.id, id=each.id)
        editor.globals[editor.globals.index(each)] = array
        _declare_first(editor, length, editor.definitions[length.type_id])


def _declare_first(editor: RepairEditor, *instructions: Instruction) -> None:
    for each in instructions:
        editor.globals.remove(each)
        editor.globals.insert(0, each)
