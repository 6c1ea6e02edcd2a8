"""Classifies resources by how Metal accesses them: by index, at a device address, or in an array.

An array with no length is a descriptor table, which takes one buffer index for all of its elements.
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
    """Returns the kinds of index that a type needs. A combined sampler needs a texture and a sampler."""
    inner = innermost(type)
    if isinstance(inner, Image):
        return ("texture", "sampler") if inner.form.combined else ("texture",)
    return ("sampler",) if isinstance(inner, Sampler) else ("buffer",)


def extent(resource: Resource) -> int:
    """Returns how many indices of each of its kinds a resource takes."""
    return 1 if is_table(resource) else resource.extent


def register(resource: Resource, kind: str) -> str:
    return "buffer" if is_table(resource) else kind


def is_passed(variable: Variable) -> bool:
    """Whether a global must be passed as a parameter. In Metal only constants can be globals."""
    if variable.storage is Storage.DEVICE_MEMORY:
        return False
    return variable.storage is not Storage.PRIVATE or "readonly" not in variable.qualifiers


def is_pointed_to(variable: Variable) -> bool:
    """Whether its first index gives a pointer to a block."""
    is_array_of_blocks = variable.is_descriptor_array and variable.storage in BLOCK_STORAGES
    return is_array_of_blocks or variable.storage is Storage.DEVICE_MEMORY


def split_buffer_arrays(shader: Shader, argument_buffers: bool) -> None:
    """Splits arrays of buffers or acceleration structures, which a function cannot take.

    An argument buffer can hold one, so there a long array with a run-time index stays whole.
    """
    places = (node for node in shader.nodes() if node.op is Op.ACCESS) if argument_buffers else ()
    indexed_at_run_time = {root(each) for each in places if not isinstance(indices(each)[0], Constant)}

    def must_split(variable: Variable) -> bool:
        is_buffer = variable.storage in BLOCK_STORAGES or variable.type.element is ACCELERATION_STRUCTURE
        stays = is_in_table(variable) or (
            variable in indexed_at_run_time and variable.type.count > MOST_CASES
        )
        return is_buffer and not stays

    split_descriptor_arrays(shader, must_split)


def packings_for(variable: Variable) -> list[Packing]:
    """The compiler assumes that a pointer is aligned as its struct is.

    Vulkan guarantees that for a scalar.
    """
    if variable.storage is not Storage.DEVICE_MEMORY:
        return [METAL]
    widest = max(each.width // 8 for each in contained(variable.type))
    return [METAL._replace(base_alignment=max(variable.alignment, widest))]


def raw_buffer(variable: Variable, block: Struct) -> Repacked:
    is_addressed = variable.storage is Storage.DEVICE_MEMORY
    return as_words(replace(variable, storage=Storage.STORAGE_BUFFER) if is_addressed else variable, block)


def natural_size(type: Type) -> int:
    """Returns the size that MSL's `sizeof` gives."""
    return size_under(METAL, type)
