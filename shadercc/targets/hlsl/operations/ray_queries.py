"""Lowers ray queries to RayQuery's methods. Flags and kinds of hit have the same numbers as in Vulkan."""

from collections.abc import Sequence

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, method
from shadercc.ir.nodes import Node, RayProperty
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import FLOAT, Member, Struct, Value, vector
from shadercc.targets.hlsl.model import ShaderModel

_VEC3 = vector(FLOAT, 3)
RAY_DESCRIPTION = Struct("RayDesc", tuple(Member("", type) for type in (_VEC3, FLOAT, _VEC3, FLOAT)))

_METHODS = {
    Op.RAY_QUERY_PROCEED: "Proceed",
    Op.RAY_QUERY_TERMINATE: "Abort",
    Op.RAY_QUERY_GENERATE: "CommitProceduralPrimitiveHit",
    Op.RAY_QUERY_CONFIRM: "CommitNonOpaqueTriangleHit",
}
_RAY_PROPERTIES = ("RayTMin", "RayFlags", "WorldRayOrigin", "WorldRayDirection")
_HIT_PROPERTIES = {
    "InstanceCustomIndex": "InstanceID",
    "InstanceId": "InstanceIndex",
    "InstanceShaderBindingTableRecordOffset": "InstanceContributionToHitGroupIndex",
    "Barycentrics": "TriangleBarycentrics",
    "FrontFace": "TriangleFrontFace",
    "ObjectToWorld": "ObjectToWorld4x3",
    "WorldToObject": "WorldToObject4x3",
    **{each: each for each in ("GeometryIndex", "PrimitiveIndex", "ObjectRayOrigin", "ObjectRayDirection")},
}
_GETTERS: dict[tuple[str, bool | None], str] = {
    **{(what, None): what for what in _RAY_PROPERTIES},
    **{(what, False): f"Candidate{name}" for what, name in _HIT_PROPERTIES.items()},
    **{(what, True): f"Committed{name}" for what, name in _HIT_PROPERTIES.items()},
    ("Type", False): "CandidateType",
    ("Type", True): "CommittedStatus",
    ("T", False): "CandidateTriangleRayT",
    ("T", True): "CommittedRayT",
    ("CandidateAABBOpaque", None): "CandidateProceduralPrimitiveNonOpaque",
}


def ray_description(builder: Builder, parts: Sequence[Value]) -> Value:
    return builder.construct(RAY_DESCRIPTION, parts)


def ray_query_rules(model: ShaderModel) -> Rules:
    def start(builder: Builder, node: Node) -> Value:
        args = [*node.args[:4], ray_description(builder, node.args[4:])]
        return builder.intrinsic(method("TraceRayInline", Effect.WRITE), node.type, args)

    def step(builder: Builder, node: Node) -> Value:
        return builder.intrinsic(method(_METHODS[node.op], Effect.WRITE), node.type, node.args)

    def get(builder: Builder, node: Node) -> Value:
        assert isinstance(node, RayProperty)
        getter = _GETTERS.get((node.what, node.committed))
        if getter is None:
            raise model.refuse(node.origin, f"a ray query's {node.what}")
        value = builder.intrinsic(method(getter, Effect.READ), node.type, node.args)
        return builder.negate(value) if getter.endswith("NonOpaque") else value

    return {Op.RAY_QUERY_START: start, **dict.fromkeys(_METHODS, step), Op.RAY_QUERY_GET: get}
