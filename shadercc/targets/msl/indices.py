"""Gives each resource its index in Metal's tables, or its id in an argument buffer."""

from collections.abc import Container
from itertools import accumulate, count

from shadercc.errors import OptionError
from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, indices, root, unsupported
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import (
    ACCELERATION_STRUCTURE,
    UINT,
    Foreign,
    Image,
    Sampler,
    Type,
    array,
    element_count,
    innermost,
)
from shadercc.ir.values import Constant, Resource, Slot, Storage, Value, Variable
from shadercc.passes.host_values import gather_host_values
from shadercc.passes.texture_swizzle import SWIZZLE
from shadercc.reflect.sdl3 import number_for_sdl3
from shadercc.reflect.slots import Table, bound_resources, number, number_variables
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.memory import is_in_table, is_table
from shadercc.targets.options import MslOptions
from shadercc.targets.slots import bound_variables, place_push_constants

_LIMITS = {"buffer": 31, "texture": 128, "sampler": 16}


def _tables(type: Type) -> tuple[str, ...]:
    inner = innermost(type)
    if isinstance(inner, Image):
        return ("texture", "sampler") if inner.form.combined else ("texture",)
    return ("sampler",) if isinstance(inner, Sampler) else ("buffer",)


def extent(resource: Resource) -> int:
    """How many numbers its textures take, or its samplers, or its buffers."""
    return 1 if is_table(resource) else resource.extent


def register(resource: Resource, table: str) -> str:
    return "buffer" if is_table(resource) else table


def assign_indices(shader: Shader, dialect: Dialect, options: MslOptions) -> None:
    if options.swizzle_buffer_index >= _LIMITS["buffer"]:
        raise OptionError(f"the option 'swizzle_buffer_index' must be less than {_LIMITS['buffer']}")
    bound = bound_variables(shader)
    for variable in bound:
        dialect.require(needs.TABLES if is_in_table(variable) else None, variable.origin)
        if variable.type is ACCELERATION_STRUCTURE and options.bindings == "sdl3":
            raise unsupported(
                variable.origin, f"SDL3 has no acceleration structures, such as {variable.resource}"
            )
    if options.argument_buffers and options.bindings not in ("keep", "compact"):
        raise OptionError(
            "argument buffers number their own members, so 'bindings' must be 'keep' or 'compact'"
        )
    if options.bindings == "sdl3":
        host = number_for_sdl3(shader, "metal")
    elif options.argument_buffers:
        host = _fill_free_indices(shader, _number_argument_buffers(shader, bound))
    else:
        reserved = [options.swizzle_buffer_index] * options.swizzle_textures
        host = _fill_free_indices(shader, _number_tables(shader, bound, reserved))
    if options.swizzle_textures:
        _index_swizzles(shader, dialect, options.swizzle_buffer_index)
    gather_host_values(shader, host)
    for variable in shader.globals:
        slot = (variable.holder or variable).slot
        length = 1 if variable.holder else element_count(variable.type) or 1
        if slot and slot.binding + length > _LIMITS.get(slot.register, 8):
            last = f"{slot.register} index {_LIMITS.get(slot.register, 8) - 1}"
            what = f"{variable.resource or 'host values'} past {last}"
            remedy = "lower set numbers" if options.argument_buffers else "argument_buffers=True"
            raise dialect.refuse(variable.origin or shader.entry.origin, what, remedy)


def _fill_free_indices(shader: Shader, taken: Container[int]) -> Slot:
    """Push constants take the first. Returns the next, for host values; a table's sizes take those after."""
    free = (Slot(None, index, "buffer") for index in count() if index not in taken)
    host = next(free)
    if place_push_constants(shader, host):
        host = next(free)
    for variable in shader.variables(Storage.HOST):
        if variable.supplies == "buffer_size" and not element_count(variable.type):
            variable.slot = next(free)
    return host


def _number_tables(shader: Shader, bound: list[Variable], reserved: list[int]) -> Container[int]:
    """Returns the buffer indices that are taken, also by buffers that are declared but not used."""

    def fill(name: str) -> Table:
        table = Table(f"{name} index", _LIMITS[name], reserved if name == "buffer" else ())
        resources = [
            each
            for each in bound_resources(shader)
            if name in (register(each, own) for own in _tables(each.type))
        ]
        firsts = number(
            resources,
            lambda _: table,
            extent=lambda each: len(_tables(each.type)) if is_table(each) else each.extent,
        )
        for resource, first in firsts.items():
            if is_table(resource):
                _place_table(shader, bound, resource, first)
            else:
                shader.reserved[resource, name != _tables(resource.type)[0]] = Slot(None, first, name)
        variables = [each for each in bound if _tables(each.type) == (name,) and not is_in_table(each)]
        for variable, first in number_variables(variables, firsts, lambda _: table, by_use=False).items():
            variable.slot = Slot(None, first, name)
        return table

    return {name: fill(name) for name in _LIMITS}["buffer"]


def _place_table(shader: Shader, bound: list[Variable], resource: Resource, first: int) -> None:
    """A combined sampler's samplers are at the index after its textures."""
    for at, table in enumerate(_tables(resource.type)):
        slot = shader.reserved[resource, bool(at)] = Slot(None, first + at, "buffer")
        for variable in bound:
            if variable.resource is resource and _tables(variable.type) == (table,):
                variable.slot = slot


def argument_ids(shader: Shader, set: int) -> list[tuple[Resource, str, int]]:
    """The first id of all that a set declares, by binding, with each texture before its sampler."""
    declared = (
        each for each in shader.resources if each.set == set and each.storage is not Storage.PUSH_CONSTANTS
    )
    members = [
        (each, table)
        for each in sorted(declared, key=lambda each: each.binding)
        for table in _tables(each.type)
    ]
    firsts = accumulate((extent(each) for each, _ in members), initial=0)
    return [(resource, table, first) for (resource, table), first in zip(members, firsts, strict=False)]


def _number_argument_buffers(shader: Shader, bound: list[Variable]) -> set[int]:
    """Set n is buffer n."""
    sets = {each.set for each in shader.resources if each.storage is not Storage.PUSH_CONSTANTS}
    for index in sets:
        holder = Variable(Foreign(f"ShaderccSet{index}"), Storage.UNIFORM_BUFFER, name=f"set_{index}")
        holder.slot = Slot(None, index, "buffer")
        for resource, table, first in argument_ids(shader, index):
            slot = Slot(index, first, register(resource, table))
            shader.reserved[resource, table != _tables(resource.type)[0]] = slot
            for variable in bound:
                if variable.resource is resource and _tables(variable.type) == (table,):
                    variable.slot = slot._replace(binding=first + (variable.element or 0))
                    variable.holder = holder
    return sets


def _index_swizzles(shader: Shader, dialect: Dialect, buffer_index: int) -> None:
    """Reads each texture's word from MoltenVK's table, by the texture's index."""
    textures = {
        each.resource: each for each in shader.variables(Storage.HANDLE) if "texture" in _tables(each.type)
    }
    tables: dict[Variable | None, Variable] = {}

    def table_for(holder: Variable | None) -> Variable:
        if holder not in tables:
            slot = Slot(None, buffer_index, "buffer")
            if holder and holder.slot:
                last, _, first = argument_ids(shader, holder.slot.binding)[-1]
                slot = Slot(holder.slot.binding, first + extent(last), "buffer")
            tables[holder] = shader.add(
                Variable(array(UINT, 0), Storage.HOST, slot=slot, holder=holder, supplies="texture_swizzles")
            )
        return tables[holder]

    def load(builder: Builder, node: Node) -> Value | None:
        words = root(node.args[0])
        if words.supplies != SWIZZLE:
            return None
        texture, path = textures[words.resource], indices(node.args[0])
        if is_in_table(texture):
            raise dialect.refuse(
                node.origin, "a swizzle for an array with no length", "swizzle_textures=False"
            )
        assert texture.slot
        index: Value | int = texture.slot.binding + sum(
            each.bits for each in path if isinstance(each, Constant)
        )
        if path and not isinstance(path[0], Constant):
            index = builder.op(Op.ADD, builder.unsigned(path[0]), texture.slot.binding)
        return builder.load(builder.access(table_for(texture.holder), index))

    rewrite(shader, {Op.LOAD: load})
    prune(shader)
