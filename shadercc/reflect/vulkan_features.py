"""The features that a Vulkan device must have enabled for a module, as Vulkan's structures name them."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from shadercc.ir.types import Array, Matrix, Strides, Struct, Type, Vector, contained, innermost
from shadercc.ir.values import Resource, Storage
from shadercc.reflect.layout import size_of
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import SpirvModule

SCALAR_LAYOUT = "scalarBlockLayout"
_DESCRIPTORS = ("UniformBuffer", "SampledImage", "StorageBuffer", "StorageImage")
_SAME_NAMES = """Float16 Float64 Int8 Int16 Int64 ClipDistance CullDistance ImageGatherExtended DrawParameters
StorageImageExtendedFormats StorageImageMultisample StorageImageReadWithoutFormat
StorageImageWriteWithoutFormat DemoteToHelperInvocation IntegerDotProduct"""
_BY_CAPABILITY = {
    **{each: f"shader{each}" for each in _SAME_NAMES.split()},
    **{
        f"{kind}Array{how}Indexing": f"shader{kind}Array{how}Indexing"
        for kind in (*_DESCRIPTORS, "InputAttachment", "UniformTexelBuffer", "StorageTexelBuffer")
        for how in ("Dynamic", "NonUniform")
    },
    "Geometry": "geometryShader",
    "Tessellation": "tessellationShader",
    "SampleRateShading": "sampleRateShading",
    "InterpolationFunction": "sampleRateShading",
    "ImageCubeArray": "imageCubeArray",
    "SampledCubeArray": "imageCubeArray",
    "SparseResidency": "shaderResourceResidency",
    "MinLod": "shaderResourceMinLod",
    "MultiViewport": "multiViewport",
    "MultiView": "multiview",
    "ShaderLayer": "shaderOutputLayer",
    "ShaderViewportIndex": "shaderOutputViewportIndex",
    "RuntimeDescriptorArray": "runtimeDescriptorArray",
    "StorageBuffer16BitAccess": "storageBuffer16BitAccess",
    "UniformAndStorageBuffer16BitAccess": "uniformAndStorageBuffer16BitAccess",
    "StoragePushConstant16": "storagePushConstant16",
    "StorageInputOutput16": "storageInputOutput16",
    "StorageBuffer8BitAccess": "storageBuffer8BitAccess",
    "UniformAndStorageBuffer8BitAccess": "uniformAndStorageBuffer8BitAccess",
    "StoragePushConstant8": "storagePushConstant8",
    "PhysicalStorageBufferAddresses": "bufferDeviceAddress",
    "VulkanMemoryModel": "vulkanMemoryModel",
    "VariablePointers": "variablePointers",
    "VariablePointersStorageBuffer": "variablePointersStorageBuffer",
    "TransformFeedback": "transformFeedback",
    "FragmentBarycentricKHR": "fragmentShaderBarycentric",
    "MeshShadingEXT": "meshShader",
    "RayQueryKHR": "rayQuery",
    "RayTracingKHR": "rayTracingPipeline",
}


def features_of_capabilities(module: SpirvModule) -> Iterator[str]:
    """Yields the features that follow from a capability alone.

    Others, such as 64-bit atomics, depend on what the code does.
    """
    for each in takewhile(lambda each: each.name == "OpCapability", module.instructions):
        if feature := _BY_CAPABILITY.get(name_of("Capability", each.words[0])):
            yield feature


def features_of_layouts(resources: Iterable[Resource]) -> Iterator[str]:
    """Yields the features that blocks need if they do not fit the relaxed layout of Vulkan 1.1."""
    for resource in resources:
        block = innermost(resource.type)
        if isinstance(block, Struct) and not _fits(block, Strides(), 0, 1):
            yield SCALAR_LAYOUT
        elif resource.storage is Storage.UNIFORM_BUFFER and not _fits(block, Strides(), 0, 16):
            yield "uniformBufferStandardLayout"


def needs_relaxed_layout(resource: Resource) -> bool:
    """Whether a block has a vector that is less aligned than Vulkan 1.0 demands."""
    members = (
        member for each in contained(resource.type) if isinstance(each, Struct) for member in each.members
    )
    vectors = (each for each in members if isinstance(each.type, Vector))
    return any((each.offset or 0) % _alignment(each.type, each.strides, 1) for each in vectors)


def _alignment(type: Type, strides: Strides, minimum: int) -> int:
    """Returns the base alignment. That of an array, a matrix or a struct is at least `minimum`."""
    if isinstance(type, Struct):
        return max([minimum, *(_alignment(each.type, each.strides, minimum) for each in type.members)])
    if isinstance(type, Array):
        return max(minimum, _alignment(type.element, strides, minimum))
    count = type.element.count if isinstance(type, Matrix) and not strides.row_major else type.count
    own = max(1, type.width // 8) * min(4, 1 << count - 1)
    return max(minimum, own) if isinstance(type, Matrix) else own


def _fits(type: Type, strides: Strides, offset: int, minimum: int) -> bool:
    if isinstance(type, Vector):
        size = size_of(type, strides)
        return offset % 16 + size <= 16 if size <= 16 else offset % 16 == 0
    alignment = _alignment(type, strides, minimum)
    if isinstance(type, Array):
        stride = strides.arrays[0] if strides.arrays else 0
        offsets = {(offset + at * stride) % 32 for at in range(min(type.count or 32, 32))}
        is_aligned = (offset | stride) % alignment == 0
        return is_aligned and all(_fits(type.element, strides.inner(), each, minimum) for each in offsets)
    if not isinstance(type, Struct):
        return (offset | strides.matrix * isinstance(type, Matrix)) % alignment == 0
    end = 0
    for member in sorted(type.members, key=lambda each: each.offset or 0):
        start = member.offset or 0
        if start < end or not _fits(member.type, member.strides, offset + start, minimum):
            return False
        if isinstance(member.type, Array | Matrix | Struct):  # no member may lie in its trailing padding
            end = start + size_of(member.type, member.strides)
            end += -end % _alignment(member.type, member.strides, minimum)
    return offset % alignment == 0
