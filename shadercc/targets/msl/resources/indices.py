"""Gives each resource its index among the buffers, textures or samplers, or its id in an argument buffer."""

from collections.abc import Container
from itertools import count

from shadercc.errors import OptionError
from shadercc.ir.shader import Shader
from shadercc.ir.types import element_count
from shadercc.ir.values import Resource, Slot, Storage, Variable
from shadercc.passes.memory.host_values import gather_host_values
from shadercc.reflect.sdl3 import number_for_sdl3
from shadercc.reflect.slots import SlotTable, bound_resources, number_resources, number_variables
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.resources.argument_buffers import number_argument_buffers
from shadercc.targets.msl.resources.memory import is_in_table, is_table, kinds_of, register
from shadercc.targets.msl.resources.swizzles import index_swizzles
from shadercc.targets.options import MslOptions
from shadercc.targets.slots import bound_variables, place_push_constants

_LIMITS = {"buffer": 31, "texture": 128, "sampler": 16}


def assign_indices(shader: Shader, dialect: Dialect, options: MslOptions) -> None:
    if options.swizzle_buffer_index >= _LIMITS["buffer"]:
        raise OptionError(f"the option 'swizzle_buffer_index' must be less than {_LIMITS['buffer']}")
    bound = bound_variables(shader)
    for variable in bound:
        dialect.require(needs.TABLES if is_in_table(variable) else None, variable.origin)
    if options.argument_buffers and options.bindings not in ("keep", "compact"):
        raise OptionError(
            "argument buffers number their own members, so 'bindings' must be 'keep' or 'compact'"
        )
    if options.bindings == "sdl3":
        if options.swizzle_textures:
            raise OptionError("SDL3 cannot bind the buffer that 'swizzle_textures' needs")
        host = number_for_sdl3(shader, "metal")
    elif options.argument_buffers:
        host = _fill_free_indices(shader, number_argument_buffers(shader, bound))
    else:
        reserved = [options.swizzle_buffer_index] * options.swizzle_textures
        host = _fill_free_indices(shader, _number_by_kind(shader, bound, reserved))
    if options.swizzle_textures:
        index_swizzles(shader, dialect, options.swizzle_buffer_index)
    gather_host_values(shader, host)
    for variable in shader.globals:
        slot = (variable.holder or variable).slot
        length = 1 if variable.holder else element_count(variable.type) or 1
        if slot and slot.binding + length > _LIMITS.get(slot.register, 8):
            last = f"{slot.register} index {_LIMITS.get(slot.register, 8) - 1}"
            own = (
                "the buffers for tessellation" if variable.storage is Storage.STAGE_BUFFER else "host values"
            )
            what = f"{variable.resource or own} past {last}"
            remedy = "lower set numbers" if options.argument_buffers else "argument_buffers=True"
            raise dialect.refuse(variable.origin or shader.entry.origin, what, remedy)


def _fill_free_indices(shader: Shader, taken: Container[int]) -> Slot:
    """Gives push constants the first free buffer index, and returns the next, for host values.

    The buffers of a tessellated draw, and the buffer sizes of descriptor tables, take those after it.
    """
    free = (Slot(None, index, "buffer") for index in count() if index not in taken)
    host = next(free)
    if place_push_constants(shader, host):
        host = next(free)
    for variable in shader.variables(Storage.STAGE_BUFFER):
        variable.slot = next(free)
    for variable in shader.variables(Storage.HOST):
        if variable.supplies == "buffer_size" and not element_count(variable.type):
            variable.slot = next(free)
    return host


def _number_by_kind(shader: Shader, bound: list[Variable], reserved: list[int]) -> Container[int]:
    """Numbers buffers, textures and samplers. Returns the buffer indices taken, also by unused buffers."""

    def fill(name: str) -> SlotTable:
        table = SlotTable(f"{name} index", _LIMITS[name], reserved if name == "buffer" else ())
        resources = [
            each
            for each in bound_resources(shader)
            if name in (register(each, own) for own in kinds_of(each.type))
        ]
        firsts = number_resources(
            resources,
            lambda _: table,
            extent=lambda each: len(kinds_of(each.type)) if is_table(each) else each.extent,
        )
        for resource, first in firsts.items():
            if is_table(resource):
                _place_table(shader, bound, resource, first)
            else:
                shader.reserved[resource, name != kinds_of(resource.type)[0]] = Slot(None, first, name)
        variables = [each for each in bound if kinds_of(each.type) == (name,) and not is_in_table(each)]
        for variable, first in number_variables(variables, firsts, lambda _: table, by_use=False).items():
            variable.slot = Slot(None, first, name)
        return table

    return {name: fill(name) for name in _LIMITS}["buffer"]


def _place_table(shader: Shader, bound: list[Variable], resource: Resource, first: int) -> None:
    """Places a descriptor table. A combined sampler's samplers are at the index after its textures."""
    for at, kind in enumerate(kinds_of(resource.type)):
        slot = shader.reserved[resource, bool(at)] = Slot(None, first + at, "buffer")
        for variable in bound:
            if variable.resource is resource and kinds_of(variable.type) == (kind,):
                variable.slot = slot
