"""What the targets do alike in binding their resources."""

from shadercc.ir.shader import Shader
from shadercc.ir.values import Resource, Slot, Storage, Variable


def bound_variables(shader: Shader) -> list[Variable]:
    return shader.variables(Storage.HANDLE, Storage.UNIFORM_BUFFER, Storage.STORAGE_BUFFER)


def is_used_both_ways(resource: Resource) -> bool:
    """Returns whether a resource is used with depth comparison and without, which takes two declarations."""
    return len({use.compares for use in resource.uses}) > 1


def access_of(variable: Variable) -> str:
    qualifiers = variable.qualifiers
    return "read" if "readonly" in qualifiers else "write" if "writeonly" in qualifiers else "read_write"


def place_push_constants(shader: Shader, slot: Slot) -> bool:
    """Gives the push constants a slot. Returns whether the module declares any, used or not."""
    pushed = [each for each in shader.resources if each.storage is Storage.PUSH_CONSTANTS]
    shader.reserved |= {(each, False): slot for each in pushed}
    for variable in shader.variables(Storage.PUSH_CONSTANTS):
        variable.slot = slot
    return bool(pushed)
