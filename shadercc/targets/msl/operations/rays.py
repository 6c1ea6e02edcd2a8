"""Lowers ray queries to the methods of Metal's `intersection_query`."""

from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic, method
from shadercc.ir.nodes import Node, RayProperty, is_place, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules, rewrite
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import (
    ACCELERATION_STRUCTURE,
    BOOL,
    RAY_QUERY,
    UINT,
    VOID,
    Foreign,
    Type,
    Value,
    with_innermost,
)
from shadercc.ir.values import Constant, Variable, constant
from shadercc.targets.msl.dialect import Dialect
from shadercc.targets.msl.support import PARAMS_FROM_RAY_FLAGS

TYPES: dict[Type, str] = {
    ACCELERATION_STRUCTURE: "raytracing::acceleration_structure<raytracing::instancing>",
    RAY_QUERY: "raytracing::intersection_query<raytracing::instancing, raytracing::triangle_data>",
}
_RAY, _PARAMS, _KIND = (
    Foreign(f"raytracing::{each}") for each in ("ray", "intersection_params", "intersection_type")
)
_METHODS = {
    Op.RAY_QUERY_PROCEED: "next",
    Op.RAY_QUERY_TERMINATE: "abort",
    Op.RAY_QUERY_GENERATE: "commit_bounding_box_intersection",
    Op.RAY_QUERY_CONFIRM: "commit_triangle_intersection",
}
_GETTERS = {
    "RayTMin": "get_ray_min_distance",
    "WorldRayOrigin": "get_world_space_ray_origin",
    "WorldRayDirection": "get_world_space_ray_direction",
    "T": "get_{}_distance",
    "InstanceCustomIndex": "get_{}_user_instance_id",
    "InstanceId": "get_{}_instance_id",
    "GeometryIndex": "get_{}_geometry_id",
    "PrimitiveIndex": "get_{}_primitive_id",
    "Barycentrics": "get_{}_triangle_barycentric_coord",
    "FrontFace": "is_{}_triangle_front_facing",
    "ObjectRayOrigin": "get_{}_ray_origin",
    "ObjectRayDirection": "get_{}_ray_direction",
    "ObjectToWorld": "get_{}_object_to_world_transform",
    "WorldToObject": "get_{}_world_to_object_transform",
}
_UNSUPPORTED = {
    "InstanceShaderBindingTableRecordOffset": "an instance's offset in the shader binding table",
    "TriangleVertexPositions": "the positions of a triangle that was hit",
}


def remember_ray_flags(shader: Shader) -> None:
    """Saves a query's flags in a variable if the shader reads them, since Metal does not keep them all."""
    nodes = shader.find(Op.RAY_QUERY_GET)
    queries = (
        root(each.args[0]) for each in nodes if isinstance(each, RayProperty) and each.what == "RayFlags"
    )
    flags: dict[Value, Variable] = {
        each: shader.add(replace(each, type=with_innermost(each.type, UINT), name=f"{each.name}_flags"))
        for each in dict.fromkeys(queries)
    }

    def start(builder: Builder, node: Node) -> None:
        if saved := flags.get(root(node.args[0])):
            builder.store(builder.rebased(node.args[0], saved), node.args[2])

    def get(builder: Builder, node: Node) -> Value | None:
        if not isinstance(node, RayProperty) or node.what != "RayFlags":
            return None
        return builder.load(builder.rebased(node.args[0], flags[root(node.args[0])]))

    if flags:
        rewrite(shader, {Op.RAY_QUERY_START: start, Op.RAY_QUERY_GET: get})


def ray_rules(dialect: Dialect) -> Rules:
    def start(builder: Builder, node: Node) -> Value:
        query, structure, flags, mask, origin, t_min, direction, t_max = node.args
        if builder.shader.stage in (Stage.TASK, Stage.MESH):
            raise dialect.refuse(node.origin, f"ray queries in a {builder.shader.stage} shader")
        if not is_place(structure):
            what = "an acceleration structure that is given by its address"
            raise dialect.refuse(node.origin, what, "an array of them")
        ray = builder.intrinsic(Intrinsic(str(_RAY)), _RAY, [origin, direction, t_min, t_max])
        # Vulkan uses only the low eight bits of the mask, and Metal may use more.
        mask = (
            constant(UINT, mask.bits & 0xFF)
            if isinstance(mask, Constant)
            else builder.op(Op.BIT_AND, mask, 0xFF)
        )
        params = builder.intrinsic(PARAMS_FROM_RAY_FLAGS, _PARAMS, [flags])
        return builder.intrinsic(method("reset", Effect.WRITE), VOID, [query, ray, structure, mask, params])

    def get(builder: Builder, node: Node) -> Value:
        assert isinstance(node, RayProperty)
        which = "committed" if node.committed else "candidate"
        if node.what == "Type":  # Metal's 0 is "none", but for a candidate Vulkan's 0 is "triangle"
            kind = builder.intrinsic(method(f"get_{which}_intersection_type", Effect.READ), _KIND, node.args)
            number = builder.intrinsic(Intrinsic("uint"), UINT, [kind])
            return number if node.committed else builder.op(Op.SUB, number, 1)
        if node.what == "CandidateAABBOpaque":
            getter = method("is_candidate_non_opaque_bounding_box", Effect.READ)
            return builder.negate(builder.intrinsic(getter, BOOL, node.args))
        if node.what not in _GETTERS:
            raise dialect.refuse(node.origin, _UNSUPPORTED.get(node.what, f"a ray query's {node.what}"))
        which += "_triangle" * (node.what == "T" and not node.committed)
        return builder.intrinsic(method(_GETTERS[node.what].format(which), Effect.READ), node.type, node.args)

    def step(builder: Builder, node: Node) -> Value:
        return builder.intrinsic(method(_METHODS[node.op], Effect.WRITE), node.type, node.args)

    return {**dict.fromkeys(_METHODS, step), Op.RAY_QUERY_START: start, Op.RAY_QUERY_GET: get}
