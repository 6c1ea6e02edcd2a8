"""Corrects the modes and capabilities that Slang gives the stages before geometry."""

from shadercc.frontends.slang_hlsl.repairs.editor import Module
from shadercc.spirv.editing import enumerant
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import encode_string


def mend_stages(module: Module) -> None:
    entries = {
        e.words[1]: name_of("ExecutionModel", e.words[0]) for e in module.head if e.name == "OpEntryPoint"
    }
    # Slang makes up a spacing for a domain shader, though that is the hull shader's to say.
    spacing = enumerant("ExecutionMode", "SpacingEqual")
    unwanted: set[tuple[str | int, ...]] = {
        ("OpExecutionMode", id, spacing) for id, each in entries.items() if each == "TessellationEvaluation"
    }
    if set(entries.values()) <= {"Vertex", "TessellationEvaluation"}:
        unwanted.add(("OpCapability", enumerant("Capability", "Geometry")))
        builtins = {
            module.decorations[each.id].get("BuiltIn", [-1])[0] for each in module.variables("Output")
        }
        if builtins & {enumerant("BuiltIn", "Layer"), enumerant("BuiltIn", "ViewportIndex")}:
            extension = encode_string("SPV_EXT_shader_viewport_index_layer")
            module.require("ShaderViewportIndexLayerEXT")
            if not any(each.name == "OpExtension" and tuple(each.words) == extension for each in module.head):
                module.head.append(module.make("OpExtension", *extension))
    module.head = [each for each in module.head if (each.name, *each.words) not in unwanted]
