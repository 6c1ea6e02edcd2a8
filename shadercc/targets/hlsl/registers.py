"""Gives each resource a register. Its set is its space, and its binding its number where that is free."""

from itertools import count

from shadercc.ir.shader import Shader
from shadercc.ir.types import Array, Image, Sampler, Type, element_count, innermost
from shadercc.ir.values import Resource, Slot, Storage
from shadercc.reflect.slots import HOST_STRIDE, flatten_sets
from shadercc.targets.hlsl.model import Model

_LIMITS = {"b": 14, "s": 16, "t": 128, "u": 64}  # of Direct3D 11.1


def _classes(resource: Resource, type: Type) -> str:
    """Of the registers that a resource needs when it is declared as this type."""
    inner = innermost(type)
    if isinstance(inner, Image):
        return "u" if inner.form.storage else "ts" if inner.form.combined else "t"
    if resource.storage is Storage.STORAGE_BUFFER:
        return "t" if resource.is_readonly else "u"
    return "s" if isinstance(inner, Sampler) else "b" if resource.storage is Storage.UNIFORM_BUFFER else ""


def assign_registers(shader: Shader, model: Model) -> None:
    has_spaces = model.version > 50
    taken = {register: _assign_class(shader, register, has_spaces) for register in _LIMITS}
    _add_own_cbuffers(shader, 0 if has_spaces else None, max(taken["b"], default=-1) + 1)
    for variable in () if has_spaces else shader.globals:
        slot = variable.slot
        if slot and slot.binding + element_count(variable.type) > _LIMITS[slot.register]:
            what = f"a resource past register {slot.register}{_LIMITS[slot.register] - 1}"
            raise model.refuse(variable.origin, what, "lower bindings, or hlsl51 or later")


def _assign_class(shader: Shader, register: str, has_spaces: bool) -> set[int]:
    """Returns the numbers that are taken in the first space."""
    bound = shader.variables(Storage.HANDLE, Storage.UNIFORM_BUFFER, Storage.STORAGE_BUFFER)
    variables = [each for each in bound if each.resource and _classes(each.resource, each.type) == register]
    resources = [each for each in shader.resources if register in _classes(each, each.type)]
    # In Direct3D 11, render targets take the first of a pixel shader's u registers.
    semantics = (each.varying.semantic for each in shader.variables(Storage.OUTPUT))
    targets = [int(each.removeprefix("SV_Target")) + 1 for each in semantics if each.startswith("SV_Target")]
    taken = range(max([shader.colours, *targets]) if register == "u" and not has_spaces else 0)
    numbers = flatten_sets(
        resources,
        variables,
        lambda each: each.set * has_spaces,
        buffers_share=False,
        reserved={0: taken},
        by_use=register == "s",
    )
    spare_spaces = count(max((each.set for each in shader.resources), default=0) + 1)
    for variable in variables:
        assert variable.slot and variable.resource
        if isinstance(variable.type, Array) and not variable.type.count:
            variable.slot = Slot(next(spare_spaces), 0, register)  # it reaches to the end of its space
        else:
            variable.slot = Slot(
                variable.resource.set if has_spaces else None, variable.slot.binding, register
            )
    return numbers[0]


def _add_own_cbuffers(shader: Shader, space: int | None, first: int) -> None:
    """Push constants and host values take the first numbers past every cbuffer that is declared."""
    for variable in shader.variables(Storage.PUSH_CONSTANTS):
        variable.slot = Slot(space, first, "b")
    number, offset = first + any(each.storage is Storage.PUSH_CONSTANTS for each in shader.resources), 0
    for variable in shader.variables(Storage.HOST):
        variable.slot = Slot(space, number, "b", offset)
        offset += HOST_STRIDE * element_count(variable.type)
