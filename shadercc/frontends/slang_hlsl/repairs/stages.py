"""Corrects the modes and capabilities that Slang gives the stages before geometry."""

from shadercc.frontends.slang_hlsl.repairs.editor import RepairEditor
from shadercc.spirv.editing import enumerant
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import encode_string


def repair_stages(editor: RepairEditor) -> None:
    entries = {
        e.words[1]: name_of("ExecutionModel", e.words[0]) for e in editor.head if e.name == "OpEntryPoint"
    }
    # Slang gives a domain shader a default spacing, though the hull shader sets the spacing.
    spacing = enumerant("ExecutionMode", "SpacingEqual")
    unwanted: set[tuple[str | int, ...]] = {
        ("OpExecutionMode", id, spacing) for id, each in entries.items() if each == "TessellationEvaluation"
    }
    if set(entries.values()) <= {"Vertex", "TessellationEvaluation"}:
        unwanted.add(("OpCapability", enumerant("Capability", "Geometry")))
        builtins = {
            editor.decorations[each.id].get("BuiltIn", [-1])[0] for each in editor.variables("Output")
        }
        if builtins & {enumerant("BuiltIn", "Layer"), enumerant("BuiltIn", "ViewportIndex")}:
            extension = encode_string("SPV_EXT_shader_viewport_index_layer")
            editor.require("ShaderViewportIndexLayerEXT")
            if not any(each.name == "OpExtension" and tuple(each.words) == extension for each in editor.head):
                editor.head.append(editor.make("OpExtension", *extension))
    editor.head = [each for each in editor.head if (each.name, *each.words) not in unwanted]
