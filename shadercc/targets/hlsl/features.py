"""Checks the stages and extensions that a shader uses against the shader model."""

from shadercc.ir.features import Feature
from shadercc.ir.ops import SUBGROUP_OPS, Op
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.values import Constant, Storage
from shadercc.passes.stages.features import refuse_features
from shadercc.targets.hlsl.model import ShaderModel

_SINCE = {
    Feature.GEOMETRY: 50,
    Feature.STREAMS: 50,
    Feature.TESSELLATION: 50,
    Feature.MESH: 65,
    Feature.RAY_TRACING: 63,
    Feature.RAY_QUERIES: 65,
    Feature.PER_VERTEX_INPUTS: 61,
    Feature.PER_PRIMITIVE_INPUTS: 65,
    Feature.INTERLOCK: 50,
    Feature.COMPUTE_DERIVATIVES: 66,
    Feature.FLOAT_ATOMICS: 50,
    Feature.FLOAT_CONTROLS: 50,
    Feature.QUAD_VOTES: 67,
    Feature.TRANSFORM_FEEDBACK: 50,  # the host declares it, from the reflection
}
_ALWAYS_HONOURED = (("DenormPreserve", 16), ("DenormPreserve", 64))


def require_features(shader: Shader, model: ShaderModel) -> None:
    refuse_features(shader, model.target, _SINCE)
    for feature in filter(shader.features.__contains__, _SINCE):
        model.require(_SINCE[feature], feature, shader.features[feature])
    for control in shader.controls:
        # DXC leaves 32-bit denormals to the driver, unless its command line says otherwise.
        if control not in _ALWAYS_HONOURED and not (model.is_fxc and control == ("DenormFlushToZero", 32)):
            origin = shader.features.get(Feature.FLOAT_CONTROLS)
            raise model.refuse(origin, "the float control {} for {} bits".format(*control))
    if "DerivativeGroupLinearKHR" in shader.modes:
        _check_row_of_threads(shader, model)
    if shader.stage is Stage.TESSELLATION_CONTROL:
        _refuse_subgroups(shader, model)
    if not shader.ops.isdisjoint((Op.TRACE_RAY, Op.EXECUTE_CALLABLE, Op.REPORT_INTERSECTION)):
        _refuse_subgroup_builtins(shader, model)


def _check_row_of_threads(shader: Shader, model: ShaderModel) -> None:
    """Direct3D groups four consecutive threads for derivatives only if the workgroup is one row."""
    if not all(isinstance(each, Constant) and each.integer == 1 for each in shader.workgroup_size[1:]):
        what = "linear derivative groups in a workgroup of several rows"
        raise model.refuse(shader.features[Feature.COMPUTE_DERIVATIVES], what, "quads, or one row")


def _refuse_subgroup_builtins(shader: Shader, model: ShaderModel) -> None:
    """Subgroup built-ins are read once, at the start, but after a ray call the wave may be another."""
    for variable in shader.variables(Storage.INPUT):
        if variable.varying.builtin.startswith("Subgroup"):
            what = "a lane's number, masks or count in a shader that calls other ray stages"
            raise model.refuse(variable.origin, what)


def _refuse_subgroups(shader: Shader, model: ShaderModel) -> None:
    """The two halves of a hull shader run in different waves."""
    inputs = shader.variables(Storage.INPUT)
    origins = [each.origin for each in shader.nodes() if each.op in SUBGROUP_OPS]
    for origin in origins + [each.origin for each in inputs if each.varying.builtin.startswith("Subgroup")]:
        raise model.refuse(origin, "subgroup operations in a hull shader")
