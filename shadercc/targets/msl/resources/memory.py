"""How Metal reaches memory: by kind of resource, at a device address, or in an array of resources.

An array with no length is a table, which takes one buffer index for all of its elements.
"""

from dataclasses import replace

from shadercc.ir.nodes import indices, root
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import (
    ACCELERATION_STRUCTURE,
    Image,
    Sampler,
    Struct,
    Type,
    contained,
    element_count,
    innermost,
)
from shadercc.ir.values import BLOCK_STORAGES, Constant, Resource, Storage, Variable
from shadercc.passes.memory.packings import METAL, Packing
from shadercc.passes.memory.raw_buffers import as_words
from shadercc.passes.memory.repack import Repacked
from shadercc.passes.resources.descriptor_arrays import MOST_CASES, split_descriptor_arrays
from shadercc.targets.sizes import size_under


def is_table(resource: Resource) -> bool:
    return not (resource.most if resource.is_foreign else element_count(resource.type))


def is_in_table(variable: Variable) -> bool:
    return variable.is_descriptor_array and not variable.type.count


def kinds_of(type: Type) -> tuple[str, ...]:
    """Metal numbers buffers, textures and samplers apart. A combined sampler is of two kinds."""
    inner = innermost(type)
    if isinstance(inner, Image):
        return ("texture", "sampler") if inner.form.combined else ("texture",)
    return ("sampler",) if isinstance(inner, Sampler) else ("buffer",)


def extent(resource: Resource) -> int:
    """How many numbers its textures take, or its samplers, or its buffers."""
    return 1 if is_table(resource) else resource.extent


def register(resource: Resource, kind: str) -> str:
    return "buffer" if is_table(resource) else kind


def is_passed(variable: Variable) -> bool:
    """Only constants can be globals."""
    if variable.storage is Storage.DEVICE_MEMORY:
        return False
    return variable.storage is not Storage.PRIVATE or "readonly" not in variable.qualifiers


def is_pointed_to(variable: Variable) -> bool:
    """Whether its first index gives a pointer to a block."""
    is_array_of_blocks = variable.is_descriptor_array and variable.storage in BLOCK_STORAGES
    return is_array_of_blocks or variable.storage is Storage.DEVICE_MEMORY


def split_buffer_arrays(shader: Shader, argument_buffers: bool) -> None:
    """A function takes no array of buffers or scenes. An argument buffer does, so there a long one stays."""
    places = (node for node in shader.nodes() if node.op is Op.ACCESS) if argument_buffers else ()
    chosen = {root(each) for each in places if not isinstance(indices(each)[0], Constant)}

    def is_lacking(variable: Variable) -> bool:
        is_buffer = variable.storage in BLOCK_STORAGES or variable.type.element is ACCELERATION_STRUCTURE
        stays = is_in_table(variable) or (variable in chosen and variable.type.count > MOST_CASES)
        return is_buffer and not stays

    split_descriptor_arrays(shader, is_lacking)


def packings_for(variable: Variable) -> list[Packing]:
    """The compiler takes a pointer to be aligned as its struct is. A scalar always is, in Vulkan too."""
    if variable.storage is not Storage.DEVICE_MEMORY:
        return [METAL]
    widest = max(each.width // 8 for each in contained(variable.type))
    return [METAL._replace(base_alignment=max(variable.alignment, widest))]


def raw_buffer(variable: Variable, block: Struct) -> Repacked:
    is_addressed = variable.storage is Storage.DEVICE_MEMORY
    return as_words(replace(variable, storage=Storage.STORAGE_BUFFER) if is_addressed else variable, block)


def natural_size(type: Type) -> int:
    """As MSL's `sizeof` has it."""
    return size_under(METAL, type)
