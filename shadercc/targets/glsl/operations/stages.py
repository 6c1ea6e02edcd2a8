"""Checks the stages and extensions that a shader uses, and lowers their operations to GLSL's functions."""

from shadercc.ir.builder import Builder
from shadercc.ir.features import Feature
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.nodes import Node, RayProperty, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, INT, VOID, Array, Value
from shadercc.ir.values import Storage, constant
from shadercc.passes.stages.features import refuse_features
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect

_REQUIREMENTS = {
    Feature.GEOMETRY: needs.GEOMETRY,
    Feature.STREAMS: needs.STREAMS,
    Feature.TESSELLATION: needs.TESSELLATION,
    Feature.MESH: needs.MESH,
    Feature.RAY_TRACING: needs.RAY_TRACING,
    Feature.RAY_QUERIES: needs.RAY_QUERIES,
    Feature.DEVICE_ADDRESSES: needs.DEVICE_ADDRESSES,
    Feature.PER_VERTEX_INPUTS: needs.BARYCENTRICS,
    Feature.PER_PRIMITIVE_INPUTS: needs.MESH,
    Feature.INTERLOCK: needs.INTERLOCK,
    Feature.POST_DEPTH_COVERAGE: needs.POST_DEPTH_COVERAGE,
    Feature.COMPUTE_DERIVATIVES: needs.COMPUTE_DERIVATIVES,
    Feature.FLOAT_ATOMICS: needs.ATOMIC_FLOAT,
    Feature.FLOAT_CONTROLS: needs.EXECUTION_MODES._replace(what=Feature.FLOAT_CONTROLS),
    Feature.RECONVERGENCE: needs.EXECUTION_MODES._replace(what=Feature.RECONVERGENCE),
    Feature.QUAD_VOTES: needs.QUAD_VOTES,
    Feature.TRANSFORM_FEEDBACK: needs.TRANSFORM_FEEDBACK,
}
_SIGNED_PROPERTIES = ("InstanceCustomIndex", "InstanceId", "GeometryIndex", "PrimitiveIndex")
_PAYLOADS = (
    Storage.RAY_PAYLOAD,
    Storage.INCOMING_RAY_PAYLOAD,
    Storage.CALLABLE_DATA,
    Storage.INCOMING_CALLABLE_DATA,
)


def require_features(shader: Shader, dialect: Dialect) -> None:
    for feature, requirement in _REQUIREMENTS.items():
        if feature in shader.features and not (
            feature is Feature.GEOMETRY and _links_without_locations(shader, dialect)
        ):
            dialect.require(requirement, shader.features[feature])
    refuse_features(
        shader, dialect.target, {*_REQUIREMENTS, Feature.CLOCK, *[Feature.PRINTF] * dialect.is_vulkan}
    )


def _links_without_locations(shader: Shader, dialect: Dialect) -> bool:
    """Every desktop version has geometry shaders, but before 4.10 their varyings must link by name."""
    is_instanced = shader.primitives.invocations > 1 or shader.find_builtin("InvocationId", Storage.INPUT)
    if not (notes := shader.opengl) or dialect.is_es or is_instanced:
        return False
    varyings = (*notes.interface.inputs, *notes.interface.outputs)
    keeps_names = not notes.structs and all(each.location is None for each in varyings)
    return keeps_names or shader.is_in_program


def payload_location(shader: Shader, payload: Value) -> int:
    """Numbers a payload. Locations only distinguish one shader's payloads, and most front ends give none."""
    return shader.variables(*_PAYLOADS).index(root(payload))


def stage_rules(dialect: Dialect) -> Rules:
    def to_stream(builder: Builder, node: Node) -> Value:
        verb, noun = ("Emit", "Vertex") if node.op is Op.EMIT_VERTEX else ("End", "Primitive")
        has_streams = Feature.STREAMS in builder.shader.features
        function = Intrinsic(verb + "Stream" * has_streams + noun, Effect.BARRIER)
        return builder.intrinsic(function, VOID, node.args * has_streams)

    def ray_property(builder: Builder, node: Node) -> Value:
        assert isinstance(node, RayProperty)
        is_hit_property = node.committed is not None or node.what == "CandidateAABBOpaque"
        getter = Intrinsic(f"rayQueryGet{'Intersection' * is_hit_property}{node.what}EXT", Effect.READ)
        args = [*node.args, *([] if node.committed is None else [constant(BOOL, node.committed)])]
        if not isinstance(node.type, Array):
            type = INT if node.what in _SIGNED_PROPERTIES else node.type
            return builder.bitcast(builder.intrinsic(getter, type, args), node.type)
        dialect.require(needs.POSITION_FETCH, node.origin)
        positions = builder.local(node.type, "positions")
        builder.intrinsic(getter, VOID, [*args, positions])
        return builder.load(positions)

    return {
        **dict.fromkeys((Op.EMIT_VERTEX, Op.END_PRIMITIVE), to_stream),
        Op.RAY_QUERY_GET: ray_property,
    }
