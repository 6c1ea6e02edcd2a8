"""Checks the stages and extensions that a shader uses against the MSL version, and suggests alternatives."""

from shadercc.ir.features import Feature
from shadercc.ir.shader import Shader
from shadercc.passes.arithmetic.special_values import KEEPS_SPECIAL_VALUES
from shadercc.passes.stages.features import refuse_features
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect

_REQUIREMENTS = {
    Feature.MESH: needs.MESHES,
    Feature.PER_PRIMITIVE_INPUTS: needs.MESHES,
    Feature.RAY_QUERIES: needs.RAY_QUERIES,
    Feature.DEVICE_ADDRESSES: needs.DEVICE_ADDRESSES,
    Feature.POST_DEPTH_COVERAGE: needs.POST_DEPTH_COVERAGE,
    Feature.QUAD_VOTES: needs.QUAD_VOTES,
    Feature.TESSELLATION: None,
    Feature.INTERLOCK: None,
    Feature.FLOAT_ATOMICS: None,
    Feature.FLOAT_CONTROLS: None,
}
_REMEDIES = {
    Feature.GEOMETRY: "Metal has no such stage, so use a mesh shader",
    Feature.RAY_TRACING: "Metal has no pipeline for them, so use ray queries in a compute shader",
    Feature.PER_VERTEX_INPUTS: "Metal 3 has none, so read a buffer by the primitive's number",
    Feature.TRANSFORM_FEEDBACK: "Metal has none, so write to a storage buffer",
}


def require_features(shader: Shader, dialect: Dialect) -> None:
    supported = {*_REQUIREMENTS, *[Feature.PRINTF] * dialect.has(needs.LOGGING)}
    refuse_features(shader, dialect.target, supported, _REMEDIES)
    for feature, requirement in _REQUIREMENTS.items():
        if feature in shader.features:
            dialect.require(requirement, shader.features[feature])
    for name, *_ in shader.controls:
        origin = shader.features[Feature.FLOAT_CONTROLS]
        if name != KEEPS_SPECIAL_VALUES:
            raise dialect.refuse(origin, f"the float control {name}, which Metal leaves to the GPU")
