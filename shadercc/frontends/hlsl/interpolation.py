"""Gives stage variables the interpolation of the structs around them, which DXC's SPIR-V loses."""

from shadercc.errors import SourceLocation, UnsupportedError
from shadercc.frontends.hlsl.declarations import PreprocessedHlsl
from shadercc.frontends.hlsl.interface import entry_points, interface_of
from shadercc.frontends.hlsl.syntax.signatures import Varying, split_semantic, varyings
from shadercc.spirv.editing import Editor
from shadercc.spirv.grammar import name_of

_BOTH = (True, False)
# By execution model, the values of `is_input` for the variables that pass between stages.
_SIDES = {
    "Vertex": (False,),
    "TessellationControl": _BOTH,
    "TessellationEvaluation": _BOTH,
    "Geometry": _BOTH,
    "MeshEXT": (False,),
    "Fragment": (True,),
}
_ADVICE = "so an interpolation modifier on a struct may be lost; put such modifiers on the members"


def interpolate(editor: Editor, id: int, varying: Varying, model: str) -> None:
    decorations = editor.decorations[id]
    if "Location" in decorations or model == "Fragment":
        decorations |= dict.fromkeys(varying.interpolation, ())
    if "Sample" in decorations:
        editor.require("SampleRateShading")


def inherit_interpolation(editor: Editor, declared: PreprocessedHlsl, file: str) -> None:
    for entry in entry_points(editor) if declared.may_interpolate_structs else ():
        model, name = name_of("ExecutionModel", entry.words[0]), entry.string(2)
        if model not in _SIDES:
            continue
        if all(each.result.name != name for each in declared.source.functions):
            raise UnsupportedError(
                f"the declaration of '{name}' cannot be read, {_ADVICE}", SourceLocation(file)
            )
        variables = {
            (
                name_of("StorageClass", each.words[0]) == "Input",
                split_semantic(editor.text(each.id, "UserSemantic")),
            ): each.id
            for each in interface_of(editor, entry)
        }
        for varying in (e for e in varyings(declared.source, name, model) if e.is_input in _SIDES[model]):
            _refuse_template(varying)
            id = variables.get((varying.is_input, split_semantic(varying.semantic)))
            if id and varying.semantic and "Flat" not in editor.decorations[id]:  # as integers are already
                interpolate(editor, id, varying, model)


def _refuse_template(varying: Varying) -> None:
    type = varying.declared.type
    if type.name.endswith(("Stream", "putPatch")) and type.element:
        type = type.element
    if type.arguments and type.name not in ("vector", "matrix"):
        cause = f"the members of the template '{type.name}' cannot be read, {_ADVICE}"
        raise UnsupportedError(cause, varying.declared.token.location)
