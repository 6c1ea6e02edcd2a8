"""Builds a shader's reflection from its IR, after the target's passes have run."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from shadercc.ir import values
from shadercc.ir.shader import Shader
from shadercc.ir.types import (
    BOOL,
    Array,
    Dimension,
    Image,
    Member,
    Sampler,
    Struct,
    Type,
    Value,
    element_count,
    innermost,
)
from shadercc.ir.values import BLOCK_STORAGES, PAYLOAD_STORAGES, Constant, SpecConstant, Storage, Variable
from shadercc.reflect import model
from shadercc.reflect.initial_values import with_initial_values
from shadercc.reflect.layout import block_layout, data_type, plain_uniforms, scalar_name
from shadercc.reflect.slots import HOST_STRIDE, use_of
from shadercc.reflect.varyings import packed_size, split


class EmittedNames(Protocol):
    """The names that the emitted code uses. Each target's printer provides them."""

    entry_point: str

    def host_name(self, value: Value) -> str:
        """Returns the name by which the host finds a variable or a specialisation constant."""

    def member_name(self, struct: Struct, index: int) -> str: ...


Layouts = Mapping[Variable, model.BindingLayout]


def describe(
    shader: Shader,
    target: str,
    names: EmittedNames,
    extensions: Sequence[str],
    layouts: Layouts | None = None,
) -> model.Reflection:
    layouts = layouts or {}
    size, primitives = shader.workgroup_size, shader.primitives
    defaults = (each.default if isinstance(each, SpecConstant) else each for each in size)
    resources = sorted(
        (each for each in shader.resources if not each.is_foreign),
        key=lambda r: (r.was_pushed or r.storage is Storage.PUSH_CONSTANTS, r.set, r.binding),
    )
    return model.Reflection(
        target=target,
        stage=shader.stage.value,
        source_entry_point=shader.entry.name,
        entry_point=names.entry_point,
        workgroup_size=tuple(each.integer for each in defaults if isinstance(each, Constant)) or None,
        workgroup_size_constants=tuple(e.id if isinstance(e, SpecConstant) else None for e in size) or None,
        inputs=tuple(stage_variables(shader, Storage.INPUT, names.host_name)),
        outputs=tuple(stage_variables(shader, Storage.OUTPUT, names.host_name)),
        resources=tuple(_resource(shader, resource, names, layouts) for resource in resources),
        constants=tuple(_constant(each, names) for each in shader.spec_constants),
        host_values=tuple(_host_value(each, names, layouts) for each in shader.variables(Storage.HOST)),
        extensions=tuple(extensions),
        sdl3=model.Sdl3Counts(**shader.sdl3_counts) if shader.sdl3_counts else None,
        primitives=model.Primitives(*(each or None for each in primitives)) if any(primitives) else None,  # type: ignore[arg-type]
        payloads=tuple(_payload(each, names) for each in shader.variables(*PAYLOAD_STORAGES)),
        shader_record=block_layout(shader.shader_record) if shader.shader_record else None,
    )


def stage_variables(
    shader: Shader, storage: Storage, name_of: Callable[[Value], str]
) -> Iterator[model.StageVariable]:
    """Describes a stage's inputs or outputs, with structs flattened into their members."""
    return describe_varyings(shader.variables(storage), name_of)


def describe_varyings(
    variables: list[Variable], name_of: Callable[[Value], str]
) -> Iterator[model.StageVariable]:
    for variable in variables:
        if isinstance(innermost(variable.type), Struct):
            yield from describe_varyings(split(variable), name_of)
            continue
        varying = variable.varying
        yield model.StageVariable(
            variable.name,
            name_of(variable),
            data_type(variable.type),
            varying.location,
            varying.component,
            varying.index,
            varying.builtin or None,
            varying.interpolation,
            varying.sampling,
            varying.semantic or None,
            "patch" if varying.patch else "primitive" if varying.per_primitive else "vertex",
            varying.arrayed,
            varying.stream or 0,
            None
            if None in (varying.feedback.buffer, varying.feedback.offset)
            else model.Feedback(*(each or 0 for each in varying.feedback)),
            varying.source_semantic or None,
        )


def _payload(variable: Variable, names: EmittedNames) -> model.Payload:
    return model.Payload(
        variable.name, names.host_name(variable), variable.storage.value, packed_size(variable.type)
    )


def _constant(constant: SpecConstant, names: EmittedNames) -> model.SpecializationConstant:
    assert constant.id is not None
    number = bool(constant.default.bits) if constant.type is BOOL else constant.default.number
    default = number if math.isfinite(number) else str(number)
    return model.SpecializationConstant(
        constant.name, names.host_name(constant), constant.id, data_type(constant.type), default
    )


def _host_value(variable: Variable, names: EmittedNames, layouts: Layouts) -> model.HostValue:
    slot = variable.slot
    name, type = names.host_name(variable), data_type(variable.type)
    value = model.HostValue(name, variable.supplies, type, _binding(variable.resource), None, None, None)
    if slot is None:
        return value
    stride = HOST_STRIDE if slot.offset is not None and isinstance(variable.type, Array) else None
    return replace(
        value,
        set=slot.set,
        binding=slot.binding,
        offset=slot.offset,
        array_stride=stride,
        layout=layouts.get(variable),
    )


def _binding(resource: values.Resource | None) -> model.Binding | None:
    if resource is None:
        return None
    return model.Binding(*resource.source_numbers, resource.register and resource.register.kind)


def _resource(
    shader: Shader, resource: values.Resource, names: EmittedNames, layouts: Layouts
) -> model.Resource:
    users = [each for each in shader.globals if resource in (each.resource, each.sampler, *each.aliases)]
    declared = [each for each in users if each.sampler is not resource and each.storage is not Storage.HOST]
    inner, storage = (
        innermost(resource.type),
        Storage.PUSH_CONSTANTS if resource.was_pushed else resource.storage,
    )
    kind, has_binding = kind_of(storage, inner), storage is not Storage.PUSH_CONSTANTS
    qualifiers = frozenset.intersection(*(each.qualifiers for each in declared)) if declared else frozenset()
    can_write = kind.startswith("storage") and "readonly" not in qualifiers
    described = model.Resource(
        name=resource.name,
        kind=kind,
        set=resource.source_numbers[0] if has_binding else None,
        binding=resource.source_numbers[1] if has_binding else None,
        count=element_count(resource.type),
        used=bool(users),
        access="read" if not can_write else "write" if "writeonly" in qualifiers else "read_write",
        image=image_info(inner),
        input_attachment=resource.attachment,
        block=block_layout(inner) if isinstance(inner, Struct) else None,
        slots=tuple(_slot(variable, names, layouts) for variable in declared),
        reserved=_reserved(shader.reserved.get((resource, False))),
        reserved_sampler=_reserved(shader.reserved.get((resource, True))),
        sdl3_slot=shader.sdl3_slots.get(resource),
        register=resource.register and resource.register.kind,
        counter=next((e.name for e in shader.resources if e.id == resource.counter), None)
        if resource.counter
        else None,
    )
    if shader.opengl and resource.id == shader.opengl.default_block:
        return with_initial_values(described, shader.opengl.numbering.uniforms)
    return described


def _reserved(slot: values.Slot | None) -> model.ReservedSlot | None:
    return slot and model.ReservedSlot(slot.set, slot.binding, slot.register or None)


def _slot(variable: Variable, names: EmittedNames, layouts: Layouts) -> model.Slot:
    inner, name = innermost(variable.type), names.host_name(variable)
    is_plain = variable.storage is Storage.UNIFORM or variable.packing == "plain"
    return model.Slot(
        name=name,
        kind="uniforms" if is_plain else kind_of(variable.storage, inner),
        set=variable.slot and variable.slot.set,
        binding=variable.slot and variable.slot.binding,
        register=(variable.slot and variable.slot.register) or None,
        count=1 if is_plain else element_count(variable.type),
        image=image_info(inner),
        sampler=_binding(variable.sampler),
        comparison=use_of(variable).compares,
        uniforms=tuple(plain_uniforms(name, variable.member or Member("", inner), names.member_name))
        if is_plain
        else (),
        element=variable.element,
        layout=layouts.get(variable),
    )


def kind_of(storage: Storage, type: Type) -> str:
    """Returns the kind of a resource as reflection names it, such as "storage_image"."""
    if storage in BLOCK_STORAGES:
        return storage.value
    if storage is Storage.INPUT:  # read from the framebuffer
        return "subpass_input"
    if not isinstance(type, Image):
        return "sampler" if isinstance(type, Sampler) else str(type)
    if type.form.dimension is Dimension.SUBPASS:
        return "subpass_input"
    if type.form.dimension is Dimension.BUFFER:
        return "storage_texel_buffer" if type.form.storage else "texel_buffer"
    return "storage_image" if type.form.storage else "combined_texture" if type.form.combined else "texture"


def image_info(type: Type) -> model.ImageInfo | None:
    if not isinstance(type, Image):
        return None
    form = type.form
    return model.ImageInfo(
        form.dimension.value,
        form.arrayed,
        form.multisampled,
        scalar_name(form.component),
        form.format or None,
    )
