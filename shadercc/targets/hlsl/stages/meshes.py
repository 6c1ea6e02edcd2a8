"""The entry points of mesh and amplification shaders.

All invocations share a mesh's outputs, so they cannot be copied out at the end. They are written in place, by
code that is inlined into the entry point: an array that is passed on may be copied, and these cannot be read.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import at_start, rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import FLOAT, UINT, VOID, Array, Member, Struct, Type, Value, Varying, array, vector
from shadercc.ir.values import Constant, SpecConstant, Storage, Variable, zero
from shadercc.passes.control.inline_calls import inline_calls
from shadercc.passes.interface.interface_structs import Field, Share, struct_of, wrap_entry_point
from shadercc.passes.memory.views import Direct, Elements, Finder, Location, Scattered, View, always, relocate
from shadercc.passes.stages.mesh_counts import set_counts_once
from shadercc.passes.stages.mesh_tasks import defer_mesh_tasks
from shadercc.reflect.varyings import packed_size, type_at_vertex
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.hlsl.stages.parameters import StageParameter, add_parameter, read_system_values
from shadercc.targets.hlsl.stages.signatures import Signatures
from shadercc.targets.hlsl.workarounds.opaque_predicate import never_true

_CORNERS = {"lines": 2, "triangles": 3}
_MAX_THREADS, _MAX_ELEMENTS, _MAX_PAYLOAD_BYTES = 128, 256, 16384
_Moved = dict[Variable, tuple[Sequence[Variable], Finder]]


def task_entry_point(shader: Shader, signatures: Signatures) -> None:
    """Moves the dispatch to the end of the entry point, since DispatchMesh must have exactly one call."""
    _check_limits(shader, signatures.model)
    inline_calls(shader, lambda node: node.op is Op.EMIT_MESH_TASKS)
    payload = _payload(shader)
    counts = defer_mesh_tasks(shader, Op.RETURN)
    if payload is None:
        shader.warn(
            shader.entry.origin, "Direct3D wants a payload, so this task shader passes one unused word"
        )
        payload = shader.add(Variable(Struct("TaskPayload", ()), Storage.WORKGROUP, name="task_payload"))
    elif not isinstance(payload.type, Struct):
        bare, payload = payload, replace(payload, type=_as_struct(payload.type))
        relocate(shader, {bare: ([payload], lambda _: Direct(bare.type, Location(payload, (0,))))})
    builder, body = wrap_entry_point(shader)
    read_system_values(builder, shader.entry, signatures.system_values(shader.variables(Storage.INPUT)))
    builder.call(body, [])
    dispatch = Intrinsic("DispatchMesh", Effect.BARRIER)
    builder.intrinsic(dispatch, VOID, [*builder.components(builder.load(counts)), payload])
    builder.emit(Op.RETURN, VOID)


def mesh_entry_point(shader: Shader, signatures: Signatures) -> None:
    model, primitives, entry = signatures.model, shader.primitives, shader.entry
    _check_limits(shader, model)
    if primitives.output not in _CORNERS:
        raise model.refuse(entry.origin, "a mesh of points")
    inline_calls(shader, _needs_entry_point)
    _check_accesses(shader, model)
    set_counts_once(shader)
    _add_dead_system_value_stores(shader)
    with at_start(shader) as builder:
        read_system_values(builder, entry, signatures.system_values(shader.variables(Storage.INPUT)))

    moved: _Moved = {}
    if payload := _payload(shader):
        parameter = payload.holder = add_parameter(
            entry, _as_struct(payload.type), "task", "in payload {type} {name}"
        )
        whole = Direct(payload.type, Location(parameter, () if parameter.type is payload.type else (0,)))
        moved[payload] = [payload], lambda _: whole
    outputs = [each for each in shader.variables(Storage.OUTPUT) if not _is_indices(each)]
    primitive_outputs = [each for each in outputs if each.varying.per_primitive]
    fields = signatures.linked([each for each in outputs if each not in primitive_outputs], primitive_outputs)
    moved |= _move_into(
        _output(shader, "vertices", struct_of("StageOutput", fields), primitives.vertices), fields
    )
    corners = _output(shader, "indices", vector(UINT, _CORNERS[primitives.output]), primitives.primitives)
    for variable in filter(_is_indices, shader.variables(Storage.OUTPUT)):
        view = Elements(variable.type, Location(corners), partial(Direct, variable.type.element))
        variable.holder, moved[variable] = corners, ([variable], always(view))
    if fields := signatures.per_primitive(primitive_outputs):
        struct = struct_of("PrimitiveOutput", fields)
        moved |= _move_into(_output(shader, "primitives", struct, primitives.primitives), fields)
    relocate(shader, moved)


def _add_dead_system_value_stores(shader: Shader) -> None:
    """Adds stores that never run, since DXC requires a position, and each system value fully written."""
    if not shader.find_builtin("Position", Storage.OUTPUT):
        type = array(vector(FLOAT, 4), max(shader.primitives.vertices, 1))
        shader.add(Variable(type, Storage.OUTPUT, varying=Varying(builtin="Position", arrayed=True)))
    outputs = (each for each in shader.variables(Storage.OUTPUT) if not _is_indices(each))
    missing = {each: set(range(each.type.element.count)) for each in outputs if each.varying.builtin}
    for place in (each.args[0] for each in shader.nodes() if each.op is Op.STORE):
        part = indices(place)[1:]
        if root(place) in missing and all(isinstance(each, Constant) for each in part):
            missing[root(place)] -= {e.bits for e in part if isinstance(e, Constant)} or missing[root(place)]

    def write(builder: Builder, node: Node) -> Value:
        builder.keep(node)
        with builder.when(never_true(builder)):
            for variable in filter(missing.__getitem__, missing):
                builder.store(builder.access(variable, 0), zero(variable.type.element))
        return node

    if any(missing.values()):
        rewrite_block(shader, shader.entry.body, {Op.SET_MESH_OUTPUTS: write})


def _needs_entry_point(node: Node) -> bool:
    is_access = node.op in (Op.LOAD, Op.STORE)
    return node.op is Op.SET_MESH_OUTPUTS or (
        is_access and root(node.args[0]).storage in (Storage.OUTPUT, Storage.TASK_PAYLOAD)
    )


def _is_indices(variable: Variable) -> bool:
    return variable.varying.builtin.endswith("IndicesEXT")


def _check_limits(shader: Shader, model: ShaderModel) -> None:
    threads, origin = 1, shader.entry.origin
    for size in (each.default if isinstance(each, SpecConstant) else each for each in shader.workgroup_size):
        threads *= size.integer if isinstance(size, Constant) else 1
    if threads > _MAX_THREADS:
        raise model.refuse(origin, f"a {shader.stage} shader of {threads} threads", f"at most {_MAX_THREADS}")
    if (most := max(shader.primitives.vertices, shader.primitives.primitives)) > _MAX_ELEMENTS:
        raise model.refuse(origin, f"a mesh of {most} vertices or primitives", f"at most {_MAX_ELEMENTS}")
    for payload in shader.variables(Storage.TASK_PAYLOAD):
        if (length := packed_size(payload.type)) > _MAX_PAYLOAD_BYTES:
            raise model.refuse(
                payload.origin, f"a payload of {length} bytes", f"at most {_MAX_PAYLOAD_BYTES}"
            )


def _check_accesses(shader: Shader, model: ShaderModel) -> None:
    for node in shader.nodes():
        if node.op is Op.LOAD and root(node.args[0]).storage is Storage.OUTPUT:
            raise model.refuse(node.origin, "reading a mesh's output", "a copy in a variable")
        if node.op is Op.STORE and _is_indices(root(node.args[0])) and len(indices(node.args[0])) > 1:
            raise model.refuse(node.origin, "writing one index of a primitive", "one store for all of them")


def _payload(shader: Shader) -> Variable | None:
    uses = prune(shader)
    return max(shader.variables(Storage.TASK_PAYLOAD), key=uses.__contains__, default=None)


def _as_struct(type: Type) -> Struct:
    return type if isinstance(type, Struct) else Struct("TaskPayload", (Member("value", type),))


def _output(shader: Shader, kind: str, type: Type, count: int) -> StageParameter:
    return add_parameter(
        shader.entry, array(type, max(count, 1)), f"out_{kind}", f"out {kind} {{type}} {{name}}[{{count}}]"
    )


def _move_into(parameter: StageParameter, fields: Sequence[Field]) -> _Moved:
    """Maps outputs to the fields of a parameter. The variables stay for reflection, but are not declared."""
    fields_of: dict[Variable, list[tuple[int, Share]]] = {}
    for at, field in enumerate(fields):
        for share in field.shares:
            fields_of.setdefault(share.variable, []).append((at, share))
            share.variable.holder = parameter

    def part(type: Type, at: int, share: Share, vertex: Location) -> View:
        if type.count == fields[at].member.type.count:
            return Direct(type, vertex.at(at))
        components = [
            Direct(type.scalar, vertex.at(at, share.component + each)) for each in range(type.count)
        ]
        return Scattered(type, components.__getitem__) if type.count > 1 else components[0]

    def view(variable: Variable, vertex: Location) -> View:
        type = type_at_vertex(variable)
        if isinstance(type, Array):
            return Scattered(type, lambda element: part(type.element, *fields_of[variable][element], vertex))
        return part(type, *fields_of[variable][0], vertex)

    return {
        each: ([each], always(Elements(each.type, Location(parameter), partial(view, each))))
        for each in fields_of
    }
