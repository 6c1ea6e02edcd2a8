"""Declares the buffers of an HLSL source as the source does, since a host's views must be of the same kinds.

A constant, texture or structured buffer keeps its own type, where Direct3D's packing gives its layout.
A counter, which SPIR-V has as a buffer of its own, goes back into its buffer.

    items[atomicAdd(items_counter, 1)] = x;        items[items.IncrementCounter()] = x;  or  items.Append(x);
"""

from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, method
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import (
    UINT,
    VOID,
    Array,
    Matrix,
    Member,
    Strides,
    Struct,
    Value,
    array,
    innermost,
    with_innermost,
)
from shadercc.ir.values import BLOCK_STORAGES, Constant, Storage, Variable, zero
from shadercc.passes.memory.views import Direct, Elements, Finder, Location, Scattered, View, relocate
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.hlsl.operations.buffers import buffer_of
from shadercc.targets.hlsl.resources.natural_layout import fits_constant_buffer, fits_structured_buffer

STRUCTURED, TEXTURE_BUFFER = "structured", "tbuffer"  # packings
_KINDS = {
    f"{each.lower()}structuredbuffer": f"{each}StructuredBuffer" for each in ("", "RW", "Append", "Consume")
} | {"rasterizerorderedstructuredbuffer": "RWStructuredBuffer"}


def structured_kind(variable: Variable) -> str:
    """Returns the type of a structured buffer, such as "RWStructuredBuffer", or "" for any other."""
    return _KINDS.get(variable.resource.hlsl_type.partition(":")[0], "") if variable.resource else ""


def keep_source_buffers(shader: Shader, model: ShaderModel, has_only_raw_views: bool) -> None:
    """With `has_only_raw_views`, as on SDL3, storage buffers and their counters stay raw buffers."""
    if not shader.hlsl:
        return
    for variable in shader.variables(*[Storage.UNIFORM_BUFFER] if has_only_raw_views else BLOCK_STORAGES):
        block, is_storage = innermost(variable.type), variable.storage is Storage.STORAGE_BUFFER
        assert isinstance(block, Struct) and variable.resource
        if structured_kind(variable):
            variable.packing = STRUCTURED if fits_structured_buffer(block) else ""
        elif not is_storage or variable.resource.hlsl_type in ("tbuffer", "texturebuffer"):
            is_natural = fits_constant_buffer(block) and not variable.is_descriptor_array
            variable.packing = (TEXTURE_BUFFER if is_storage else "cbuffer") * is_natural
    if has_only_raw_views:
        return
    structured = [each for each in shader.globals if each.packing == STRUCTURED]
    relocate(shader, {each: _wrapped(each) for each in structured if _needs_wrapper(each)})
    _Counters(shader, model).restore()
    rewrite(shader, {Op.ARRAY_LENGTH: _length})


def _needs_wrapper(variable: Variable) -> bool:
    """Whether the element must be wrapped in a struct: only a member can be an array, or row_major."""
    return isinstance(innermost(variable.type).part(0).element, Array | Matrix)


def _wrapped(variable: Variable) -> tuple[list[Variable], Finder]:
    block = innermost(variable.type)
    assert isinstance(block, Struct)
    (elements,) = block.members
    element = Struct(
        f"{variable.name}_element", (Member("value", elements.type.element, 0, elements.strides.inner()),)
    )
    stored = replace(elements, type=array(element, 0), strides=Strides(elements.strides.arrays[:1]))
    new = replace(variable, type=with_innermost(variable.type, Struct(block.name, (stored,))))

    def view(location: Location) -> View:
        inside = Elements(elements.type, location.at(0), lambda at: Direct(elements.type.element, at.at(0)))
        return Scattered(block, lambda _: inside)

    if variable.is_descriptor_array:
        return [new], lambda nonuniform: Elements(variable.type, Location(new, (), nonuniform), view)
    return [new], lambda _: view(Location(new))


def _length(builder: Builder, node: Node) -> Value | None:
    if (variable := root(node.args[0])).packing != STRUCTURED:
        return None
    count, stride = builder.local(UINT, "count"), builder.local(UINT, "stride")
    buffer = buffer_of(builder, variable, node.args[0])
    builder.intrinsic(method("GetDimensions"), VOID, [buffer, count, stride])
    return builder.load(count)


def _step(value: Value) -> int | None:
    if isinstance(value, Node) and value.op is Op.NEG:
        return -(_step(value.args[0]) or 0)
    return (value.integer + 2**31) % 2**32 - 2**31 if isinstance(value, Constant) else None


class _Counters:
    """Turns atomics on counter buffers back into methods of the buffers that own them."""

    def __init__(self, shader: Shader, model: ShaderModel) -> None:
        self._shader = shader
        self._model = model
        self._owners: dict[Variable, Variable] = {}
        self._consumed: dict[Variable, Variable] = {}  # holds each buffer's last consumed element
        declared = {each.resource.id: each for each in shader.globals if each.resource}
        for owner in (each for each in shader.resources if each.counter in declared):
            if owner.id not in declared:  # only its counter is used
                declared[owner.id] = shader.add(
                    Variable(owner.type, owner.storage, name=owner.name, resource=owner)
                )
                declared[owner.id].packing = STRUCTURED
            self._owners[declared[owner.counter]] = declared[owner.id]

    def restore(self) -> None:
        if self._owners:
            rewrite(
                self._shader,
                dict.fromkeys(ATOMICS, self._count),
                {Op.LOAD: self._load, Op.STORE: self._store},
            )
            prune(self._shader)

    def _count(self, builder: Builder, node: Node) -> Value | None:
        place, *steps = node.args
        if not (owner := self._owners.get(root(place))):
            return None
        step = _step(steps[0]) if node.op is Op.ATOMIC_ADD else None
        if step not in (1, -1) or owner.packing != STRUCTURED:
            raise self._model.refuse(node.origin, "this use of a counter", "hlsl_layout='direct3d'")
        kind, element = structured_kind(owner), innermost(owner.type).part(0).element
        if kind == "AppendStructuredBuffer":
            return zero(node.type)
        buffer = buffer_of(builder, owner, place)
        if kind == "ConsumeStructuredBuffer":
            if owner not in self._consumed:
                self._consumed[owner] = self._shader.add(Variable(element, Storage.PRIVATE, name="consumed"))
            consume = method("Consume", Effect.WRITE)
            builder.store(self._consumed[owner], builder.intrinsic(consume, element, [buffer]))
            return zero(node.type)
        if step == 1:
            before = builder.intrinsic(method("IncrementCounter", Effect.WRITE), UINT, [buffer])
            return builder.bitcast(before, node.type)
        after = builder.intrinsic(method("DecrementCounter", Effect.WRITE), UINT, [buffer])
        return builder.bitcast(builder.op(Op.ADD, after, 1), node.type)

    def _load(self, builder: Builder, node: Node) -> Value | None:
        variable = root(node.args[0])
        if variable not in self._consumed:
            return None
        path = indices(node.args[0])[2 + variable.is_descriptor_array :]
        return builder.load(builder.access(self._consumed[variable], *path))

    def _store(self, builder: Builder, node: Node) -> Value | None:
        place, value = node.args
        if structured_kind(variable := root(place)) != "AppendStructuredBuffer":
            return None
        element = innermost(variable.type).part(0).element
        if value.type is not element and (element.count != 1 or element.part(0) is not value.type):
            raise self._model.refuse(node.origin, "appending an element in parts", "the DXC front end")
        whole = value if value.type is element else builder.construct(element, [value])
        builder.intrinsic(method("Append", Effect.STORE), VOID, [buffer_of(builder, variable, place), whole])
        return NOTHING
