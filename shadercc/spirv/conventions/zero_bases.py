"""Takes a draw's first vertex and instance as zero, so that a module needs no `shaderDrawParameters`.

Front ends for HLSL, Slang and OpenGL subtract them from Vulkan's indices.

    VertexIndex - BaseVertex        VertexIndex - 0
"""

from shadercc.spirv.editing import Editor
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction, SpirvModule

_INDEX_OF = {"BaseVertex": "VertexIndex", "BaseInstance": "InstanceIndex"}


def with_zero_bases(module: SpirvModule) -> SpirvModule:
    """Removes each base whose index the module has too."""
    editor = Editor(module)
    builtins = {
        each.id: name_of("BuiltIn", editor.decorations[each.id]["BuiltIn"][0])
        for each in editor.variables("Input")
        if "BuiltIn" in editor.decorations[each.id]
    }
    bases = {id for id, name in builtins.items() if _INDEX_OF.get(name) in builtins.values()}
    if not bases:
        return module

    def without_bases(entry: Instruction) -> Instruction:
        start = entry.string_end(2)
        return entry.changed(
            entry.entry, (*entry.words[:start], *(e for e in entry.words[start:] if e not in bases))
        )

    def zero(load: Instruction) -> Instruction:
        value = editor.declare("OpConstant", 0, type=load.type_id)
        return editor.make("OpCopyObject", value, type=load.type_id, id=load.id)

    editor.code = [zero(e) if e.name == "OpLoad" and e.words[0] in bases else e for e in editor.code]
    editor.head = [without_bases(each) if each.name == "OpEntryPoint" else each for each in editor.head]
    editor.globals = [each for each in editor.globals if each.id not in bases]
    for id in bases:
        editor.names.pop(id, None)
        del editor.decorations[id]
    if {name for id, name in builtins.items() if id not in bases}.isdisjoint([*_INDEX_OF, "DrawIndex"]):
        editor.drop_capability("DrawParameters")
        editor.drop_extension("SPV_KHR_shader_draw_parameters")
    return editor.finish()
