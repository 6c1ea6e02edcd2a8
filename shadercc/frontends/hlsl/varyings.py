"""The semantics of stage inputs and outputs, and the order of the matrices among them.

A matrix takes a vertex attribute for each column, unless it is `row_major`. DXC's SPIR-V always reads rows.
"""

import re

from shadercc.errors import SourceLocation, UnsupportedError
from shadercc.frontends.hlsl.declarations import PreprocessedHlsl
from shadercc.frontends.hlsl.interface import entry_points
from shadercc.frontends.logs import Semantic
from shadercc.spirv.editing import Editor
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction, encode_string


def semantics_of(editor: Editor) -> tuple[Semantic, ...]:
    return tuple(
        Semantic(
            name_of("StorageClass", each.words[0]) == "Input",
            editor.decorations[each.id]["Location"][0],
            re.sub(r"(?<!\d)$", "0", editor.text(each.id, "UserSemantic").upper()),
        )
        for each in editor.variables("Input", "Output")
        if editor.decorations[each.id].keys() >= {"Location", "UserSemantic"}
    )


def note_majorness(editor: Editor, declared: PreprocessedHlsl) -> None:
    """Notes which matrices are column_major, so that a translation to HLSL declares the same registers."""
    attributes = {each.id for inputs in _vertex_inputs(editor) for each in inputs}
    for each in editor.variables("Input", "Output"):
        semantic = editor.text(each.id, "UserSemantic")
        is_matrix = editor.innermost(editor.pointee(each)).name == "OpTypeMatrix"
        if (
            semantic
            and is_matrix
            and each.id not in attributes
            and declared.are_row_major(semantic) != {True}
        ):
            editor.decorations[each.id]["UserSemantic"] = encode_string(f"{semantic} column_major")


def _vertex_inputs(editor: Editor) -> list[list[Instruction]]:
    """Returns the inputs of each vertex shader, in order of location."""
    entries = (each for each in entry_points(editor) if name_of("ExecutionModel", each.words[0]) == "Vertex")
    inputs = [each for each in editor.variables("Input") if "Location" in editor.decorations[each.id]]
    inputs.sort(key=lambda each: editor.decorations[each.id]["Location"][0])
    return [[each for each in inputs if each.id in entry.words[entry.string_end(2) :]] for entry in entries]


def transpose_attributes(editor: Editor, declared: PreprocessedHlsl, file: str) -> None:
    for inputs in _vertex_inputs(editor):
        shift = 0
        for variable in inputs:
            decorations, type = editor.decorations[variable.id], editor.pointee(variable)
            decorations["Location"] = [decorations["Location"][0] + shift * (not declared.has_locations)]
            if not type.name.endswith(("Matrix", "Array")):
                continue
            semantic = editor.text(variable.id, "UserSemantic")
            orders = declared.are_row_major(semantic)
            if len(orders) > 1 or (not orders and editor.innermost(type).name == "OpTypeMatrix"):
                cause = (
                    f"cannot tell whether the matrix at {semantic} is row_major; say so where it is declared"
                )
                raise UnsupportedError(
                    f"{cause}, and give no other matrix that semantic", SourceLocation(file)
                )
            if orders == {False} and _has_rows(editor, type):
                new = _transposed(editor, type)
                shift += _locations(editor, new) - _locations(editor, type)
                _load_transposed(editor, variable, new, file)


def _has_rows(editor: Editor, type: Instruction) -> bool:
    return editor.innermost(type).name in ("OpTypeMatrix", "OpTypeVector")


def _is_matrix(editor: Editor, type: Instruction) -> bool:
    """Whether a type is a matrix, or an array of vectors, which is how a matrix of integers is stored."""
    return editor.definitions[type.words[0]].name == "OpTypeVector"


def _locations(editor: Editor, type: Instruction) -> int:
    if not type.name.endswith(("Matrix", "Array")):
        return 1
    return editor.count(type) * _locations(editor, editor.definitions[type.words[0]])


def _transposed(editor: Editor, type: Instruction) -> Instruction:
    part = editor.definitions[type.words[0]]
    if not _is_matrix(editor, type):
        return editor.definitions[editor.declare(type.name, _transposed(editor, part).id, type.words[1])]
    column, count = editor.declare("OpTypeVector", part.words[0], editor.count(type)), part.words[1]
    if type.name == "OpTypeArray":
        count = editor.declare("OpConstant", count, type=editor.definitions[type.words[1]].type_id)
    return editor.definitions[editor.declare(type.name, column, count)]


def _load_transposed(editor: Editor, variable: Instruction, new: Instruction, file: str) -> None:
    code: list[Instruction] = []

    def add(name: str, type: int, *words: int, id: int = 0) -> int:
        code.append(editor.make(name, *words, type=type, id=id))
        return code[-1].id

    def rebuilt(whole: int, type: Instruction, path: tuple[int, ...], id: int = 0) -> int:
        part, numbers = editor.definitions[type.words[0]], range(editor.count(type))
        if not _is_matrix(editor, type):
            parts = [rebuilt(whole, part, (*path, at)) for at in numbers]
        else:
            cells = [
                [
                    add("OpCompositeExtract", part.words[0], whole, *path, at, row)
                    for at in range(part.words[1])
                ]
                for row in numbers
            ]
            parts = [add("OpCompositeConstruct", part.id, *each) for each in cells]
        return add("OpCompositeConstruct", type.id, *parts, id=id)

    old = editor.pointee(variable)
    editor.retype(variable, new.id)
    for each in editor.code:
        if each.name == "OpLoad" and each.words[0] == variable.id:
            rebuilt(add("OpLoad", new.id, variable.id), old, (), each.id)
        elif each.name.endswith("AccessChain") and each.words[0] == variable.id:
            raise UnsupportedError("the front end reads a matrix attribute in parts", SourceLocation(file))
        else:
            code.append(each)
    editor.code = code
