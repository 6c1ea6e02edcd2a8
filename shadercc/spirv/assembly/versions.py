"""Finds the lowest SPIR-V version that a module's content needs."""

from collections.abc import Sequence

from shadercc.spirv import grammar
from shadercc.spirv.module import Instruction
from shadercc.spirv.operands import DecodedOperand, decode_all

# What each extension's own specification requires.
_EXTENSION_VERSIONS = {
    "SPV_KHR_vulkan_memory_model": 3,
    "SPV_KHR_cooperative_matrix": 3,
    "SPV_KHR_subgroup_uniform_control_flow": 3,
    "SPV_KHR_ray_tracing": 4,
    "SPV_KHR_workgroup_memory_explicit_layout": 4,
    "SPV_EXT_mesh_shader": 4,
    "SPV_EXT_shader_invocation_reorder": 4,
    "SPV_NV_shader_invocation_reorder": 4,
    "SPV_NV_cluster_acceleration_structure": 4,
    "SPV_NV_linear_swept_spheres": 4,
    "SPV_QCOM_image_processing": 4,
    "SPV_QCOM_image_processing2": 4,
}


def lowest_version(instructions: Sequence[Instruction]) -> int:
    requirements = _VersionRequirements(instructions)
    return max(requirements.of(instruction, operands) for instruction, operands in decode_all(instructions))


class _VersionRequirements:
    def __init__(self, instructions: Sequence[Instruction]) -> None:
        self.definitions = {each.id: each for each in instructions}
        self.extensions = {each.string(0) for each in instructions if each.name == "OpExtension"}

    def of(self, instruction: Instruction, operands: list[DecodedOperand]) -> int:
        entries = [instruction.entry, *(entry for operand in operands for entry in operand.entries)]
        return max(self._beyond_grammar(instruction, operands), *map(self._of_entry, entries))

    def _of_entry(self, entry: grammar.Entry) -> int:
        if not entry.version:
            return 0
        # An extension that brings a capability brings what became core along with it.
        capabilities = [grammar.enumerants("Capability").by_name[name] for name in entry.capabilities]
        providers = [entry, *(each for each in capabilities if each.version == entry.version)]
        return (
            0 if any(self.extensions.intersection(each.extensions) for each in providers) else entry.version
        )

    def _beyond_grammar(self, instruction: Instruction, operands: list[DecodedOperand]) -> int:
        """Applies the rules that later versions relaxed, which the grammar does not record."""
        words = instruction.words
        match instruction.name:
            case "OpExtension":
                return _EXTENSION_VERSIONS.get(instruction.string(0), 0)
            case "OpExtInstImport" if instruction.string(0).startswith("NonSemantic."):
                return 0 if "SPV_KHR_non_semantic_info" in self.extensions else 6
            case "OpEntryPoint":
                listed = {self._storage(words[operand.start]) for operand in operands[3:]}
                return 4 if listed - {"Input", "Output"} else 0
            case "OpDecorate" if operands[1].entries[0].name == "NonWritable":
                return 4 if self._storage(words[0]) in ("Function", "Private") else 0
            case "OpSelect":
                result = self._opcode(instruction.type_id)
                condition = self.definitions.get(words[0], instruction).type_id
                broadcasts = result == "OpTypeVector" and self._opcode(condition) == "OpTypeBool"
                return 4 if broadcasts or result in ("OpTypeStruct", "OpTypeArray", "OpTypeMatrix") else 0
            case "OpCopyMemory" if sum(operand.kind == "MemoryAccess" for operand in operands) > 1:
                return 4
            case "OpSpecConstantOp" if operands[0].entries[0].name == "OpUConvert":
                return 4
            case "OpGroupNonUniformBroadcast" | "OpGroupNonUniformQuadBroadcast":
                return 0 if "Constant" in self._opcode(words[2]) else 5
        return 0

    def _opcode(self, id: int) -> str:
        return self.definitions[id].name if id in self.definitions else ""

    def _storage(self, id: int) -> str:
        is_variable = self._opcode(id) == "OpVariable"
        return grammar.name_of("StorageClass", self.definitions[id].words[0]) if is_variable else ""
