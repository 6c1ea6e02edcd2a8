"""The entry points of the ray-tracing stages, which are exports of a library.

Payloads and attributes stay the invocation's own variables. They are copied into a struct and back around
each call, and in the entry point, which is also the only place that ignores a hit or ends the search.
"""

from shadercc.ir.builder import Builder
from shadercc.ir.departures import Departure
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.nodes import Node, indices, root
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import NOTHING, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import BOOL, FLOAT, UINT, VOID, Kind, Member, Struct, Type, Value, vector
from shadercc.ir.values import Storage, Variable, constant, zero
from shadercc.passes.control.inline_calls import inline_calls
from shadercc.passes.interface.interface_structs import wrap_entry_point
from shadercc.targets.hlsl.model import ShaderModel
from shadercc.targets.hlsl.operations.ray_queries import ray_description
from shadercc.targets.hlsl.stages.parameters import RayPayload, add_parameter
from shadercc.targets.hlsl.stages.signatures import Signatures

_BUILTINS = {
    "LaunchIdKHR": "DispatchRaysIndex",
    "LaunchSizeKHR": "DispatchRaysDimensions",
    "WorldRayOriginKHR": "WorldRayOrigin",
    "WorldRayDirectionKHR": "WorldRayDirection",
    "ObjectRayOriginKHR": "ObjectRayOrigin",
    "ObjectRayDirectionKHR": "ObjectRayDirection",
    "RayTminKHR": "RayTMin",
    "RayTmaxKHR": "RayTCurrent",
    "IncomingRayFlagsKHR": "RayFlags",
    "InstanceId": "InstanceIndex",
    "InstanceCustomIndexKHR": "InstanceID",
    "RayGeometryIndexKHR": "GeometryIndex",
    "PrimitiveId": "PrimitiveIndex",
    "HitKindKHR": "HitKind",
    "ObjectToWorldKHR": "ObjectToWorld4x3",
    "WorldToObjectKHR": "WorldToObject4x3",
}
_ENDINGS = (Op.IGNORE_INTERSECTION, Op.TERMINATE_RAY)
_INCOMING = {
    **dict.fromkeys((Stage.ANY_HIT, Stage.CLOSEST_HIT, Stage.MISS), Storage.INCOMING_RAY_PAYLOAD),
    Stage.CALLABLE: Storage.INCOMING_CALLABLE_DATA,
}
_STRUCT_NAMES = {
    **dict.fromkeys((Storage.RAY_PAYLOAD, Storage.INCOMING_RAY_PAYLOAD), "RayPayload"),
    **dict.fromkeys((Storage.CALLABLE_DATA, Storage.INCOMING_CALLABLE_DATA), "CallableData"),
    Storage.HIT_ATTRIBUTE: "HitAttributes",
}
_BARYCENTRICS = vector(FLOAT, 2)


def ray_entry_point(shader: Shader, signatures: Signatures) -> None:
    _call_builtins(shader, signatures.model)
    uses, structs = prune(shader), _WrapperStructs()

    def declared(storage: Storage) -> Variable | None:
        return max(shader.variables(storage), key=uses.__contains__, default=None)

    attributes = declared(Storage.HIT_ATTRIBUTE)
    _lower_calls(shader, structs, attributes)
    endings = _return_instead_of_ending(shader)
    builder, body = wrap_entry_point(shader)
    copies = []
    if storage := _INCOMING.get(shader.stage):
        payload = declared(storage)
        struct = structs.wrapping(storage, payload.type if payload else UINT)
        parameter = add_parameter(shader.entry, struct, "incoming", "inout {type} {name}")
        copies = [(payload, parameter)] if payload else []
        if not payload:
            cause = (
                "Direct3D needs the type of the caller's payload, and without it this shader takes one word"
            )
            shader.depart(Departure.PAYLOAD_SIZE, body.origin, cause, "declare the payload")
    for variable, parameter in copies:
        builder.store(variable, builder.load(builder.access(parameter, 0)))
    if shader.stage in (Stage.ANY_HIT, Stage.CLOSEST_HIT):
        struct = structs.wrapping(Storage.HIT_ATTRIBUTE, attributes.type if attributes else _BARYCENTRICS)
        hit = add_parameter(shader.entry, struct, "hit", "in {type} {name}")
        if attributes:
            builder.store(attributes, builder.load(builder.access(hit, 0)))
    builder.call(body, [])
    for variable, parameter in copies:
        builder.store(builder.access(parameter, 0), builder.load(variable))
    for op, flag in endings.items():
        with builder.when(builder.load(flag)):
            builder.emit(op, VOID)
    builder.emit(Op.RETURN, VOID)


class _WrapperStructs(dict[tuple[str, Type], Struct]):
    def wrapping(self, storage: Storage, type: Type) -> Struct:
        name = _STRUCT_NAMES[storage]
        kind = RayPayload if name == "RayPayload" else Struct
        return self.setdefault((name, type), kind(name, (Member("value", type),)))


def _call_builtins(shader: Shader, model: ShaderModel) -> None:
    """Replaces each read of a built-in with a call, since reporting a hit shortens the ray between reads."""

    def load(builder: Builder, node: Node) -> Value | None:
        variable = root(node.args[0])
        name, type = variable.varying.builtin, variable.type
        if variable.storage is not Storage.INPUT:
            return None
        if name not in _BUILTINS:
            raise model.refuse(node.origin, f"the built-in {name}")
        if name == "RayGeometryIndexKHR":
            model.require(65, "the geometry's index", node.origin)
        given = type.with_kind(Kind.UINT) if type.is_integer else type
        # The ray's length must not be read later than a report that shortens it.
        effect = Effect.CONVERGENT if name == "RayTmaxKHR" else Effect.NONE
        value = builder.bitcast(builder.intrinsic(Intrinsic(_BUILTINS[name], effect), given, []), type)
        for index in indices(node.args[0]):
            value = builder.extract(value, index)
        return value

    rewrite(shader, {Op.LOAD: load})
    prune(shader)
    for variable in shader.variables(Storage.INPUT):
        variable.holder = variable  # so that it is reflected, but not declared


def _lower_calls(shader: Shader, structs: _WrapperStructs, attributes: Variable | None) -> None:
    def boxed(builder: Builder, storage: Storage, value: Value) -> Variable:
        box = builder.local(structs.wrapping(storage, value.type), "box")
        builder.store(builder.access(box, 0), value)
        return box

    def call(builder: Builder, node: Node) -> Value:
        *args, data = node.args
        box = boxed(builder, root(data).storage, builder.load(builder.access(data)))
        name = "TraceRay" if node.op is Op.TRACE_RAY else "CallShader"
        if node.op is Op.TRACE_RAY:
            args[6:] = [ray_description(builder, args[6:])]
        builder.intrinsic(Intrinsic(name, Effect.BARRIER), VOID, [*args, box])
        builder.store(builder.access(data), builder.load(builder.access(box, 0)))
        return NOTHING

    def report(builder: Builder, node: Node) -> Value:
        value = builder.load(attributes) if attributes else zero(_BARYCENTRICS)
        box = boxed(builder, Storage.HIT_ATTRIBUTE, value)
        report_hit = Intrinsic("ReportHit", Effect.BARRIER)
        return builder.intrinsic(report_hit, BOOL, [*node.args, builder.load(box)])

    rewrite(shader, {Op.TRACE_RAY: call, Op.EXECUTE_CALLABLE: call, Op.REPORT_INTERSECTION: report})


def _return_instead_of_ending(shader: Shader) -> dict[Op, Variable]:
    """Makes ignoring a hit and ending the search set a flag and return. Returns each operation's flag."""
    flags: dict[Op, Variable] = {}

    def leave(builder: Builder, node: Node) -> Value:
        if node.op not in flags:
            name = "ignores_hit" if node.op is Op.IGNORE_INTERSECTION else "ends_search"
            flags[node.op] = shader.add(Variable(BOOL, Storage.PRIVATE, initializer=zero(BOOL), name=name))
        builder.store(flags[node.op], constant(BOOL, 1))
        return builder.emit(Op.RETURN, VOID)

    inline_calls(shader, lambda node: node.op in _ENDINGS)
    rewrite(shader, dict.fromkeys(_ENDINGS, leave))
    return flags
