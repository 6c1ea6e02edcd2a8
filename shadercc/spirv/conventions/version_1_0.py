"""Rewrites a module of up to SPIR-V 1.3 as one of SPIR-V 1.0, which is all that Vulkan 1.0 takes.

A storage buffer becomes a `BufferBlock` in the class `Uniform`, and what 1.3 made core gets its extension.
"""

from dataclasses import replace

from shadercc.spirv.editing import Editor, enumerant
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction, SpirvModule, encode_string

NEWEST_REWRITTEN = 3  # SPIR-V 1.4 changed the rules of many older instructions
_EXTENSIONS = {
    "DrawParameters": "SPV_KHR_shader_draw_parameters",
    "MultiView": "SPV_KHR_multiview",
    "DeviceGroup": "SPV_KHR_device_group",
    "StorageBuffer16BitAccess": "SPV_KHR_16bit_storage",
    "UniformAndStorageBuffer16BitAccess": "SPV_KHR_16bit_storage",
    "StoragePushConstant16": "SPV_KHR_16bit_storage",
    "StorageInputOutput16": "SPV_KHR_16bit_storage",
}
# These capabilities, by the start of their names, need SPIR-V 1.3 or the class StorageBuffer.
_NEWER_CAPABILITIES = ("GroupNonUniform", "VariablePointers", "VulkanMemoryModel", "StorageBuffer8Bit")
_NEWER_INSTRUCTIONS = ("OpGroupNonUniform", "OpExecutionModeId", "OpDecorateId")


def _capability(instruction: Instruction) -> str:
    return name_of("Capability", instruction.words[0]) if instruction.name == "OpCapability" else ""


def first_beyond_1_0(module: SpirvModule) -> tuple[Instruction, str] | None:
    """Finds what `as_version_1_0` cannot rewrite, and returns it with its name."""
    for each in module.instructions:  # first, since an instruction has a line in the source
        if each.name.startswith(_NEWER_INSTRUCTIONS):
            return each, each.name
    for each in module.instructions:
        if _capability(each).startswith(_NEWER_CAPABILITIES):
            return each, f"the capability {_capability(each)}"
    editor = Editor(module)
    for block in _blocks(editor, "StorageBuffer") & _blocks(editor, "Uniform", "PushConstant"):
        return editor.definitions[block], "one block type for both a storage and a uniform buffer"
    return None


def _blocks(editor: Editor, *storages: str) -> set[int]:
    return {editor.innermost(editor.pointee(each)).id for each in editor.variables(*storages)}


def as_version_1_0(module: SpirvModule) -> SpirvModule:
    editor = Editor(module)
    for block in _blocks(editor, "StorageBuffer"):
        editor.decorations[block].pop("Block", None)
        editor.decorations[block]["BufferBlock"] = ()
    storage, uniform = (enumerant("StorageClass", each) for each in ("StorageBuffer", "Uniform"))
    for at, each in enumerate(editor.globals):
        if each.name in ("OpTypePointer", "OpVariable") and each.words[0] == storage:
            editor.globals[at] = each.changed(each.entry, (uniform, *each.words[1:]))
    editor.drop_extension("SPV_KHR_storage_buffer_storage_class")
    editor.head = [each for each in editor.head if each.name != "OpModuleProcessed"]
    for name in sorted({_EXTENSIONS[e] for e in map(_capability, editor.head) if e in _EXTENSIONS}):
        editor.drop_extension(name)
        editor.head.append(editor.make("OpExtension", *encode_string(name)))
    editor.code = [_without_newer_hints(each) if each.name == "OpLoopMerge" else each for each in editor.code]
    return replace(editor.finish(), version=0)


def _without_newer_hints(merge: Instruction) -> Instruction:
    known = enumerant("LoopControl", "Unroll") | enumerant("LoopControl", "DontUnroll")
    return merge.changed(merge.entry, (*merge.words[:2], merge.words[2] & known))
