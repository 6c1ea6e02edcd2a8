"""Gives each resource its descriptor, or its unit or binding point in OpenGL."""

from collections.abc import Hashable
from dataclasses import replace

from shadercc.ir.nodes import unsupported
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import Image, Struct, innermost
from shadercc.ir.values import Resource, Slot, Storage
from shadercc.passes.resources.binding_models import replace_resources
from shadercc.reflect.sdl3 import number_for_sdl3
from shadercc.reflect.slots import (
    SlotTable,
    bound_resources,
    number_descriptors,
    number_resources,
    number_variables,
    source_identity,
)
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.options import GlslOptions
from shadercc.targets.slots import bound_variables, place_push_constants

# OpenGL has no sets, so in a stage that is built alone each set gets a range of this many slots.
_TEXTURES_PER_SET = 16
_OTHERS_PER_SET = 8


def assign_slots(shader: Shader, dialect: Dialect, options: GlslOptions) -> None:
    if not dialect.is_vulkan:
        _assign_units(shader, options.push_constant_binding)
    elif options.bindings == "sdl3":
        number_for_sdl3(shader, "vulkan")
    else:
        number_descriptors(shader)


def keep_sets_apart(shader: Shader) -> None:
    """Gives each set its own range of OpenGL slots, in a graphics stage that is built alone."""
    if not shader.is_in_program and shader.stage is not Stage.COMPUTE:
        replace_resources(shader, lambda each: _in_range_of_its_set(shader, each))


def _in_range_of_its_set(shader: Shader, resource: Resource) -> Resource:
    """Derives the slot from the set and binding alone, so no other stage gives it to another resource."""
    inner = innermost(resource.type)
    is_numbered = isinstance(inner, Image | Struct) and resource.storage is not Storage.PUSH_CONSTANTS
    if resource.is_pinned or not is_numbered:
        return resource
    size = _TEXTURES_PER_SET if isinstance(inner, Image) and not inner.form.storage else _OTHERS_PER_SET
    set, binding = resource.source_numbers
    users = [each for each in shader.globals if each.resource is resource]
    if users and binding + resource.extent > size:
        raise unsupported(
            users[0].origin,
            f"{resource} reaches past binding {size - 1}, so on OpenGL it could take the slot of another "
            "stage's resource; build the stages as one program, or give it a slot with the option 'bindings'",
        )
    return replace(resource, wanted=Slot(set, size * set + binding))


def _assign_units(shader: Shader, push_constant_binding: int | None) -> None:
    tables = {
        "texture": SlotTable("texture unit"),
        "image": SlotTable("image unit"),
        Storage.UNIFORM_BUFFER: SlotTable(
            "uniform block binding", reserved=[] if push_constant_binding is None else [push_constant_binding]
        ),
        Storage.STORAGE_BUFFER: SlotTable("storage block binding"),
    }

    def table_of(resource: Resource) -> SlotTable:
        inner = innermost(resource.type)
        return tables[
            ("image" if inner.form.storage else "texture") if isinstance(inner, Image) else resource.storage
        ]

    resources = [each for each in bound_resources(shader) if isinstance(innermost(each.type), Image | Struct)]
    firsts = number_resources(resources, table_of, _identity)
    shader.reserved = {(each, False): Slot(None, first) for each, first in firsts.items()}
    for variable, first in number_variables(bound_variables(shader), firsts, table_of, by_use=True).items():
        variable.slot = Slot(None, first)
    if push_constant_binding is not None:
        place_push_constants(shader, Slot(None, push_constant_binding))


def _identity(resource: Resource) -> Hashable:
    """Buffers that share a binding may share a slot. Textures of two types may not."""
    return resource if resource.storage is Storage.HANDLE else source_identity(resource)
