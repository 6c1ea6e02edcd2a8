"""Numbers one stage's resources as SDL3's GPU API requires: by class, from 0, with no gaps."""

import dataclasses
from collections.abc import Iterator

from shadercc.errors import ResourceLocation, UnsupportedError
from shadercc.ir.nodes import location_of, unsupported
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import (
    ACCELERATION_STRUCTURE,
    Array,
    Dimension,
    Image,
    Sampler,
    Strides,
    Struct,
    contained,
    location_count,
)
from shadercc.ir.values import Resource, Slot, Storage
from shadercc.reflect.layout import size_of
from shadercc.reflect.slots import bound_resources

# The classes are named as the counts in SDL's structs, without the "num_".
SAMPLERS, TEXTURES, BUFFERS = "samplers", "storage_textures", "storage_buffers"
WRITTEN_TEXTURES, WRITTEN_BUFFERS, UNIFORMS = (
    "readwrite_storage_textures",
    "readwrite_storage_buffers",
    "uniform_buffers",
)
_LIMITS = {SAMPLERS: 16, TEXTURES: 8, BUFFERS: 8, WRITTEN_TEXTURES: 8, WRITTEN_BUFFERS: 8, UNIFORMS: 4}
_UNIFORM_BYTES = 4096  # the range of each descriptor in SDL's Vulkan back end
ATTRIBUTES = 16

# The classes that share a range of slots follow one another in this order.
_READ, _WRITTEN = (SAMPLERS, TEXTURES, BUFFERS), (WRITTEN_TEXTURES, WRITTEN_BUFFERS)
_SETS = {Stage.VERTEX: (0, 0, 1), Stage.FRAGMENT: (2, 2, 3), Stage.COMPUTE: (0, 1, 2)}
_METAL = {"texture": (SAMPLERS, TEXTURES, WRITTEN_TEXTURES), "buffer": (UNIFORMS, BUFFERS, WRITTEN_BUFFERS)}


def number_for_sdl3(shader: Shader, api: str) -> Slot:
    """Assigns every slot, and returns that of the host values' buffer.

    `api` is "vulkan", "d3d12" or "metal".
    """
    if shader.stage not in _SETS:
        raise unsupported(shader.entry.origin, f"SDL3 has no {shader.stage} shaders")
    classes = _classes(shader)
    _check_attributes(shader)
    _check_used_resources(shader, api)
    counts = {name: len(members) for name, members in classes.items()}
    counts[UNIFORMS] += bool(shader.variables(Storage.HOST))
    for name, limit in _LIMITS.items():
        if counts[name] > limit:
            names = [str(members[0]) for members in classes[name]] + ["the host values"]
            excess = ", ".join(names[limit : counts[name]])
            cause = (
                f"SDL3 takes {limit} {name.replace('_', ' ')} in a stage, which leaves no slot for {excess}"
            )
            is_declared = limit < len(classes[name])
            raise (
                _refusal(shader, classes[name][limit][0], cause)
                if is_declared
                else unsupported(shader.entry.origin, cause)
            )
    slots = dict(_slots(shader.stage, api, counts))
    for name, members in classes.items():
        for index, resource in ((index, each) for index, sharing in enumerate(members) for each in sharing):
            own = slots[name, index]
            sampler = own._replace(register={"t": "s", "texture": "sampler"}.get(own.register, ""))
            shader.reserved[resource, False] = sampler if isinstance(resource.type, Sampler) else own
            if api != "vulkan" and _is_combined(resource):
                shader.reserved[resource, True] = sampler
            shader.sdl3_slots[resource] = index
    shader.sdl3_counts = counts
    _bind_variables(shader)
    return slots.get((UNIFORMS, counts[UNIFORMS] - 1), Slot(None, 0))


def _refusal(shader: Shader, resource: Resource, cause: str) -> UnsupportedError:
    where = location_of(shader.origin_of(resource))
    fields = {each.name: getattr(where, each.name) for each in dataclasses.fields(where)}
    return UnsupportedError(cause, ResourceLocation(**fields, names=resource.names))


def _check_attributes(shader: Shader) -> None:
    for each in shader.variables(Storage.INPUT) if shader.stage is Stage.VERTEX else ():
        first = each.varying.location
        if first is not None and first + location_count(each.type) > ATTRIBUTES:
            cause = f"SDL3 has {ATTRIBUTES} vertex attributes, and '{each.name}' lies past location"
            raise unsupported(each.origin, f"{cause} {ATTRIBUTES - 1}")


def _check_used_resources(shader: Shader, api: str) -> None:
    """Refuses those that have a slot, but that nothing which SDL can put there would fit."""
    declared = {each for variable in shader.globals for each in (variable.resource, *variable.aliases)}
    used = [each for each in shader.resources if each in declared]
    written = {
        each.slot: each for each in used if each.storage is Storage.STORAGE_BUFFER and not each.is_readonly
    }
    for resource in used:
        if cause := _misfit(resource, api):
            raise _refusal(shader, resource, cause)
        if resource.storage is Storage.STORAGE_BUFFER and resource.is_readonly and resource.slot in written:
            cause = f"{resource} and {written[resource.slot]} have one binding, and SDL3 has no slot for both"
            remedy = "make both writable if they are one buffer, or else give each its own binding"
            raise _refusal(shader, resource, f"{cause} a read-only and a writable buffer; {remedy}")


def _misfit(resource: Resource, api: str) -> str | None:
    type = resource.type
    if resource.storage is Storage.UNIFORM_BUFFER and (size := size_of(type, Strides())) > _UNIFORM_BYTES:
        cause = f"SDL3 binds {_UNIFORM_BYTES:,} bytes of a uniform buffer, and {resource} has {size:,}"
        return f"{cause}; make it a readonly storage buffer"
    if any(
        member.is_address for each in contained(type) if isinstance(each, Struct) for member in each.members
    ):
        return f"SDL3 gives no device addresses, such as {resource} holds"
    if not isinstance(type, Image):
        return None
    form = type.form
    if form.dimension is Dimension.D1 and api != "metal":  # where they become 2D ones
        return f"SDL3 has no 1D textures; declare {resource} as a 2D one"
    if form.multisampled and (form.combined or (form.storage and not resource.is_readonly)):
        return f"SDL3 binds a multisampled texture only for fetches; declare {resource} as a texture2DMS"
    if form.storage and not resource.is_readonly and (form.arrayed or form.dimension is Dimension.CUBE):
        return f"SDL3 binds one layer or face of a texture for writing; declare {resource} as a 2D image"
    if form.storage and form.dimension is Dimension.CUBE and api != "metal":
        return f"SDL3 binds {resource} as a cube texture, which has no reads by texel; sample it"
    return None


def _bind_variables(shader: Shader) -> None:
    seen = set()
    for variable in shader.variables(Storage.HANDLE, Storage.UNIFORM_BUFFER, Storage.STORAGE_BUFFER):
        assert variable.resource
        key = (
            variable.resource,
            isinstance(variable.type, Sampler) and isinstance(variable.resource.type, Image),
        )
        if key in seen:
            cause = (
                f"SDL3 has one slot for {variable.resource}, which is used both with and without comparison"
            )
            raise unsupported(variable.origin, cause)
        seen.add(key)
        variable.slot = shader.reserved[key]


def _slots(stage: Stage, api: str, counts: dict[str, int]) -> Iterator[tuple[tuple[str, int], Slot]]:
    tables = [(None, name, classes) for name, classes in _METAL.items()] if api == "metal" else [
        (set, "" if api == "vulkan" else register, classes)
        for set, register, classes in zip(_SETS[stage], "tub", (_READ, _WRITTEN, (UNIFORMS,)), strict=True)
    ]  # fmt: skip
    for set, register, classes in tables:
        keys = ((name, index) for name in classes for index in range(counts[name]))
        yield from ((key, Slot(set, binding, register)) for binding, key in enumerate(keys))


def _classes(shader: Shader) -> dict[str, list[list[Resource]]]:
    """Returns, for each slot of each class, the resources that share it."""
    classes: dict[str, list[list[Resource]]] = {name: [] for name in _LIMITS}
    resources = bound_resources(shader)
    samplers = [each for each in resources if isinstance(each.type, Sampler)]
    for resource in resources:
        if resource not in samplers:
            members = classes[_class_of(resource, shader, samplers)]
            alias = next((each for each in members if _are_aliases(each[0], resource)), None)
            members += [] if alias else [[]]
            (alias or members[-1]).append(resource)
    # A sampler shares the slot of the texture at its binding, or else of a texture that it samples.
    for by_binding in (True, False):
        for sampler in samplers[:]:
            open_slots = (each for each in classes[SAMPLERS] if len(each) == 1 and not _is_combined(each[0]))
            fits = (each for each in open_slots if _can_share_slot(sampler, each[0], by_binding))
            if slot := next(fits, None):
                slot.append(sampler)
                samplers.remove(sampler)
    classes[SAMPLERS] += ([each] for each in samplers)
    return classes


def _are_aliases(one: Resource, other: Resource) -> bool:
    return one.storage is Storage.STORAGE_BUFFER and one.slot == other.slot


def _is_combined(resource: Resource) -> bool:
    return isinstance(resource.type, Image) and resource.type.form.combined


def _is_at_same_number(sampler: Resource, texture: Resource) -> bool:
    """Whether they have one binding, or in HLSL registers such as t2 and s2."""
    return sampler.slot == texture.slot or sampler.source_numbers == texture.source_numbers


def _can_share_slot(sampler: Resource, texture: Resource, by_binding: bool) -> bool:
    if by_binding:
        return _is_at_same_number(sampler, texture)
    return not sampler.uses or any(use.sampler == sampler.slot[:2] for use in texture.uses)


def _class_of(resource: Resource, shader: Shader, samplers: list[Resource]) -> str:
    type, stage = resource.type, shader.stage
    if resource.extent != 1 or isinstance(type, Array):
        raise _refusal(shader, resource, f"SDL3 binds no arrays, such as {resource}")
    if type is ACCELERATION_STRUCTURE:
        raise _refusal(shader, resource, f"SDL3 has no acceleration structures, such as {resource}")
    if resource.storage is Storage.UNIFORM_BUFFER:
        return UNIFORMS
    if isinstance(type, Image) and type.form.dimension in (Dimension.BUFFER, Dimension.SUBPASS):
        raise _refusal(shader, resource, f"SDL3 has no texel buffers or subpass inputs, such as {resource}")
    if isinstance(type, Image) and not type.form.storage:
        if type.form.multisampled and not type.form.combined:
            return TEXTURES
        has_sampler = any(use.sampler for use in resource.uses) or any(
            _is_at_same_number(each, resource) for each in samplers
        )
        return SAMPLERS if type.form.combined or has_sampler or not resource.uses else TEXTURES
    if resource.is_readonly:
        return TEXTURES if isinstance(type, Image) else BUFFERS
    if stage is not Stage.COMPUTE:
        raise _refusal(
            shader,
            resource,
            f"SDL3 binds storage to a {stage} shader only for reading; declare {resource} readonly",
        )
    return WRITTEN_TEXTURES if isinstance(type, Image) else WRITTEN_BUFFERS
