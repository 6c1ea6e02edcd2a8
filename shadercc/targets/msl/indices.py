"""Gives each resource its index in Metal's tables, or its id in an argument buffer."""

from collections.abc import Hashable
from itertools import accumulate, count

from shadercc.errors import OptionError
from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT, Array, Foreign, Image, Sampler, Type, array, element_count, innermost
from shadercc.ir.values import Constant, Resource, Slot, Storage, Value, Variable
from shadercc.passes.host_values import gather_host_values
from shadercc.passes.texture_swizzle import SWIZZLE
from shadercc.reflect.slots import flatten_sets
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.options import MslOptions

_LIMITS = {"buffer": 31, "texture": 128, "sampler": 16}


def _tables(type: Type) -> tuple[str, ...]:
    inner = innermost(type)
    if isinstance(inner, Image):
        return ("texture", "sampler") if inner.form.combined else ("texture",)
    return ("sampler",) if isinstance(inner, Sampler) else ("buffer",)


def assign_indices(shader: Shader, dialect: Dialect, options: MslOptions) -> None:
    if options.swizzle_buffer_index >= _LIMITS["buffer"]:
        raise OptionError(f"the option 'swizzle_buffer_index' must be less than {_LIMITS['buffer']}")
    bound = shader.variables(Storage.HANDLE, Storage.UNIFORM_BUFFER, Storage.STORAGE_BUFFER)
    for variable in bound:
        if isinstance(variable.type, Array) and not variable.type.count:
            raise dialect.refuse(variable.origin, "an array of resources with no length")
    if options.argument_buffers:
        taken = _number_argument_buffers(shader, bound)
    else:
        taken = _number_tables(
            shader, bound, {options.swizzle_buffer_index} if options.swizzle_textures else set()
        )
    free = (Slot(None, index, "buffer") for index in count() if index not in taken)
    pushed = next(free) if any(each.storage is Storage.PUSH_CONSTANTS for each in shader.resources) else None
    for variable in shader.variables(Storage.PUSH_CONSTANTS):
        variable.slot = pushed
    if options.swizzle_textures:
        _index_swizzles(shader, options.swizzle_buffer_index)
    gather_host_values(shader, next(free))
    for variable in shader.globals:
        slot = (variable.holder or variable).slot
        length = 1 if variable.holder else element_count(variable.type)
        if slot and slot.binding + length > _LIMITS.get(slot.register, 8):
            what = f"a resource past {slot.register} index {_LIMITS.get(slot.register, 8) - 1}"
            remedy = "lower set numbers" if options.argument_buffers else "argument_buffers=True"
            raise dialect.refuse(variable.origin or shader.entry.origin, what, remedy)


def _number_tables(shader: Shader, bound: list[Variable], reserved: set[int]) -> set[int]:
    """Returns the buffer indices that are taken, also by buffers that are declared but not used."""
    declared = [each for each in shader.resources if each.storage is not Storage.PUSH_CONSTANTS]
    taken = {}
    for table, limit in _LIMITS.items():
        variables = [each for each in bound if _tables(each.type) == (table,)]
        resources = [each for each in declared if table in _tables(each.type)]
        kept: dict[Hashable, set[int]] = {0: reserved} if table == "buffer" else {}
        taken[table] = flatten_sets(
            resources, variables, lambda _: 0, buffers_share=False, reserved=kept, limit=limit
        )[0]
        for variable in variables:
            variable.slot = variable.slot and variable.slot._replace(register=table)
    return taken["buffer"]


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
    firsts = accumulate((each.extent for each, _ in members), initial=0)
    return [(resource, table, first) for (resource, table), first in zip(members, firsts, strict=False)]


def _number_argument_buffers(shader: Shader, bound: list[Variable]) -> set[int]:
    """Set n is buffer n."""
    sets = {each.set for each in shader.resources if each.storage is not Storage.PUSH_CONSTANTS}
    for number in sets:
        holder = Variable(Foreign(f"ShaderccSet{number}"), Storage.UNIFORM_BUFFER, name=f"set_{number}")
        holder.slot = Slot(None, number, "buffer")
        for resource, table, first in argument_ids(shader, number):
            for variable in bound:
                if variable.resource is resource and _tables(variable.type) == (table,):
                    variable.slot, variable.holder = (
                        Slot(number, first + (variable.element or 0), table),
                        holder,
                    )
    return sets


def _index_swizzles(shader: Shader, buffer_index: int) -> None:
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
                slot = Slot(holder.slot.binding, first + last.extent, "buffer")
            tables[holder] = shader.add(
                Variable(array(UINT, 0), Storage.HOST, slot=slot, holder=holder, supplies="texture_swizzles")
            )
        return tables[holder]

    def load(builder: Builder, node: Node) -> Value | None:
        words = root(node.args[0])
        if words.supplies != SWIZZLE:
            return None
        texture, path = textures[words.resource], indices(node.args[0])
        assert texture.slot
        index: Value | int = texture.slot.binding + sum(
            each.bits for each in path if isinstance(each, Constant)
        )
        if path and not isinstance(path[0], Constant):
            index = builder.op(Op.ADD, builder.unsigned(path[0]), texture.slot.binding)
        return builder.load(builder.access(table_for(texture.holder), index))

    rewrite(shader, {Op.LOAD: load})
    prune(shader)
