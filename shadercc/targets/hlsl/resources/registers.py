"""Gives each resource a register. Its set is its space, and its binding its number where that is free."""

from functools import cache

from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import (
    ACCELERATION_STRUCTURE,
    Array,
    Image,
    Sampler,
    Type,
    contained,
    element_count,
    innermost,
)
from shadercc.ir.values import Resource, Slot, Storage
from shadercc.passes.resources.binding_models import BindingModel
from shadercc.reflect.sdl3 import number_for_sdl3
from shadercc.reflect.slots import HOST_STRIDE, SlotTable, bound_resources, number_resources, number_variables
from shadercc.spirv.hlsl_notes import COUNTER
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.slots import bound_variables, place_push_constants

_LIMITS = {"b": 14, "s": 16, "t": 128, "u": 64}  # of Direct3D 11.1


def _register_classes(resource: Resource, type: Type) -> str:
    """Returns the register classes that a resource needs when it is declared as this type."""
    inner = innermost(type)
    if resource.register and resource.register.kind == COUNTER:  # it is part of its buffer's view
        return ""
    if isinstance(inner, Image):
        return "u" if inner.form.storage else "ts" if inner.form.combined else "t"
    if resource.storage is Storage.STORAGE_BUFFER:
        return "t" if resource.is_readonly else "u"
    return "s" if isinstance(inner, Sampler) else "t" if inner is ACCELERATION_STRUCTURE else "b"


def place_shader_record(shader: Shader, model: ShaderModel, space: int) -> None:
    """Makes the shader record a constant buffer of the local root signature.

    That must not overlap the global root signature.
    """
    for record in shader.variables(Storage.SHADER_RECORD):
        if any(isinstance(each, Array) and not each.count for each in contained(record.type)):
            raise model.refuse(record.origin, "an array of unknown length in the shader record")
        # Unsized arrays take the spaces after the last set.
        unsized = sum(not each.extent for each in shader.resources)
        last = max((each.home.set or 0 for each in shader.resources), default=0) + unsized
        if space <= last:
            what = f"the shader record in space {space}, among the resources"
            raise model.refuse(record.origin, what, f"a 'shader_record_space' above {last}")
        record.slot = Slot(space, 0, "b")


def assign_registers(shader: Shader, model: ShaderModel, bindings: BindingModel) -> None:
    has_spaces = model.version > 50
    if bindings == "sdl3":
        host = number_for_sdl3(shader, "d3d12")
    else:
        first_tables = {
            register: _assign_class(shader, register, has_spaces, bindings == "compact")
            for register in _LIMITS
        }
        # Push constants, and then host values, follow every cbuffer that is declared.
        host = Slot(0 if has_spaces else None, first_tables["b"].end, "b")
        if place_push_constants(shader, host):
            host = host._replace(binding=host.binding + 1)
    offset = 0
    for variable in shader.variables(Storage.HOST):
        variable.slot = host._replace(offset=offset)
        offset += HOST_STRIDE * element_count(variable.type)
    for variable in () if has_spaces else shader.globals:
        slot = variable.slot
        if slot and slot.binding + element_count(variable.type) > _LIMITS[slot.register]:
            last = f"{slot.register}{_LIMITS[slot.register] - 1}"
            what = f"{variable.resource or 'host values'} past register {last}"
            raise model.refuse(variable.origin, what, "bindings='compact', or hlsl51 or later")


def _assign_class(shader: Shader, register: str, has_spaces: bool, is_compact: bool) -> SlotTable:
    """Assigns the registers of one class, and returns the table of space 0."""
    bound = bound_variables(shader)
    variables = [
        each for each in bound if each.resource and _register_classes(each.resource, each.type) == register
    ]
    resources = [each for each in bound_resources(shader) if register in _register_classes(each, each.type)]
    # In Direct3D 11, render targets take the first of a pixel shader's u registers.
    outputs = (each.varying for each in shader.variables(Storage.OUTPUT) if shader.stage is Stage.FRAGMENT)
    targets = [each.location + each.index + 1 for each in outputs if each.location is not None]
    taken = range(max([shader.colours, *targets]) if register == "u" and not has_spaces else 0)
    tables = cache(
        lambda space: SlotTable(
            f"space {space}, register {register}" if has_spaces else f"register {register}", reserved=taken
        )
    )

    def table_of(resource: Resource) -> SlotTable:
        return tables(resource.home.set if has_spaces else 0)

    def slot(resource: Resource, first: int) -> Slot:
        if not resource.extent and not resource.register:  # an unsized array gets a space of its own
            unsized = [each for each in bound_resources(shader) if not each.extent]
            last = max(each.home.set or 0 for each in shader.resources)
            return Slot(last + 1 + unsized.index(resource), 0, register)
        return Slot(resource.home.set if has_spaces else None, first, register)

    firsts = number_resources(resources, table_of)
    for resource in resources:  # HLSL may declare several at one register, and use one of them
        keeps_register = (
            resource.register and resource.home == Slot(*resource.source_numbers) and not is_compact
        )
        if keeps_register and (has_spaces or not resource.home.set) and resource.home.binding not in taken:
            firsts[resource] = resource.home.binding
    for resource, first in firsts.items():
        shader.reserved[resource, _register_classes(resource, resource.type) == f"t{register}"] = slot(
            resource, first
        )
    for variable, first in number_variables(variables, firsts, table_of, by_use=register == "s").items():
        assert variable.resource
        variable.slot = slot(variable.resource, first)
    return tables(0)
