"""Refuses an input whose interpolation is given on a struct around it, where the front end has lost that."""

from shadercc.errors import Place, UnsupportedError
from shadercc.frontends.hlsl.declarations import Declarations
from shadercc.spirv.editing import Editor
from shadercc.spirv.grammar import name_of

_DECORATIONS = ("Flat", "NoPerspective", "Centroid", "Sample")


def check_interpolation(editor: Editor, declared: Declarations, file: str) -> None:
    models = {name_of("ExecutionModel", each.words[0]) for each in editor.head if each.name == "OpEntryPoint"}
    for modifier, semantics in declared.interpolated_structs() if "Fragment" in models else ():
        for each in editor.variables("Input"):
            semantic, has = editor.text(each.id, "UserSemantic"), editor.decorations[each.id].keys()
            if semantic in semantics and "Location" in has and has.isdisjoint(_DECORATIONS):
                cause = f"'{modifier}' on a struct is lost; put it on the member with the semantic {semantic}"
                raise UnsupportedError(cause, Place(file))
