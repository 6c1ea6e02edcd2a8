"""Chooses access modes, and lowers atomics and barriers to WGSL's functions."""

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic, Syntax
from shadercc.ir.nodes import Barrier, Node, indices, location_of, root, unsupported
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.rewrite import NOTHING, Rules, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import BOOL, VOID, Atomic, Foreign, Image, Value, Vector, scalar
from shadercc.ir.values import Storage
from shadercc.passes.control.uniformity import Uniformity, is_shared_load
from shadercc.passes.memory.memory_access import infer_access
from shadercc.targets.wgsl.dialect import refuse

_BARRIERS = {"workgroup": "workgroupBarrier", "buffer": "storageBarrier", "image": "textureBarrier"}
_UNIFORM_LOAD = Intrinsic("workgroupUniformLoad", Effect.READ)
_EXCHANGED = Foreign("result of a compare-exchange")


def drop_workgroup_initializers(shader: Shader) -> None:
    """Vulkan allows only zeros as initialisers, and WebGPU clears workgroup memory anyway."""
    for variable in shader.variables(Storage.WORKGROUP):
        variable.initializer = None


def choose_access_modes(shader: Shader) -> None:
    """Makes resources read-only unless they are written.

    A vertex shader can bind nothing writable, and only read-only memory counts as uniform.
    """
    infer_access(shader)
    nodes = (node for node in shader.nodes() if node.op in (Op.STORE, Op.WRITE) or node.op in ATOMICS)
    writers = {root(node.args[0]): node for node in nodes}
    for variable in shader.variables(Storage.STORAGE_BUFFER, Storage.HANDLE):
        is_vertex = shader.stage is Stage.VERTEX
        if variable in writers and is_vertex:
            raise refuse(writers[variable].origin, "a vertex shader that writes memory or uses atomics")
        if variable not in writers and (is_vertex or not isinstance(variable.type, Image)):
            variable.qualifiers = variable.qualifiers - {"writeonly"} | {"readonly"}


def make_barriers_uniform(shader: Shader) -> None:
    """Turns loads of workgroup memory that decide whether a barrier runs into `workgroupUniformLoad`."""
    if Op.BARRIER not in shader.ops:
        return
    uniformity, deciding_loads = Uniformity(shader), set()
    for barrier in shader.nodes():
        for cause in uniformity.causes(barrier) if barrier.op is Op.BARRIER else ():
            if not is_shared_load(cause):
                raise unsupported(barrier.origin, _non_uniform_message(cause))
            deciding_loads.add(cause)

    def load(builder: Builder, node: Node) -> Value | None:
        if node not in deciding_loads:
            return None
        node.name = node.name or "agreed"  # so it stays a statement, which no `&&` can skip
        (place,), path = node.args, indices(node.args[0])
        whole = builder.access(root(place), *path[:-1])
        if path and isinstance(whole.type, Vector):  # a component has no address
            return builder.extract(builder.intrinsic(_UNIFORM_LOAD, whole.type, [whole]), path[-1])
        type = scalar(place.type.kind, 32) if isinstance(place.type, Atomic) else node.type
        return builder.bitcast(builder.intrinsic(_UNIFORM_LOAD, type, [place]), node.type)

    rewrite(shader, {Op.LOAD: load, Op.ATOMIC_LOAD: load})


def _non_uniform_message(cause: Node) -> str:
    variable, location = root(cause.args[0]) if cause.op is Op.LOAD else None, location_of(cause.origin)
    name = variable and (variable.name or (variable.resource and str(variable.type)))
    value = (f"'{name}'" if name else "a value") + (f" at {location}" if location.line else "")
    return (
        f"WGSL must be able to prove that every invocation reaches a barrier, and this one depends on {value}"
        "; pass that through a workgroup variable, or use vkglsl or spirv"
    )


def _barrier(b: Builder, node: Node) -> Value:
    assert isinstance(node, Barrier)
    if node.waits_for == "device" or b.shader.stage is not Stage.COMPUTE:
        raise refuse(node.origin, f"a barrier for the whole {node.waits_for} here")
    for memory in sorted(node.memories) or ["workgroup"]:
        b.intrinsic(Intrinsic(_BARRIERS[memory], Effect.BARRIER), VOID, [])
    return NOTHING


def _atomic(b: Builder, node: Node) -> Value:
    place, *values = node.args
    if any(each.type.width != 32 for each in values or [node]):
        raise refuse(node.origin, "atomics on anything but 32 bits")
    stored = scalar(place.type.kind, 32)
    values = [b.bitcast(each, stored) for each in values]
    if node.op is Op.ATOMIC_COMPARE_EXCHANGE:
        return b.bitcast(_compare_exchange(b, place, *values), node.type)
    function = Intrinsic(f"atomic{node.op.name.removeprefix('ATOMIC_').title()}", Effect.WRITE)
    result = b.intrinsic(function, VOID if node.type is VOID else stored, [place, *values])
    return result if node.type is VOID else b.bitcast(result, node.type)


def _compare_exchange(b: Builder, place: Value, expected: Value, value: Value) -> Value:
    """Retries in a loop, since WGSL's weak compare-exchange may fail though the values are equal."""
    seen = b.local(value.type, "seen")
    with b.loop() as loop:
        args = [b.access(place), expected, value]
        result = b.intrinsic(Intrinsic("atomicCompareExchangeWeak", Effect.WRITE), _EXCHANGED, args)
        b.store(seen, b.intrinsic(Intrinsic("old_value", syntax=Syntax.MEMBER), value.type, [result]))
        is_done = b.intrinsic(Intrinsic("exchanged", syntax=Syntax.MEMBER), BOOL, [result])
        with b.when(b.op(Op.OR, is_done, b.test(Op.NE, b.load(seen), expected))):
            b.exit(Op.BREAK, loop)
    return b.load(seen)


MEMORY_RULES: Rules = {Op.BARRIER: _barrier, **dict.fromkeys(ATOMICS, _atomic)}
