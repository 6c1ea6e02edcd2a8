"""The built-in variables that HLSL has as functions, has differently, or lacks."""

from shadercc.ir.builder import Builder
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import at_start
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, FLOAT, UINT, Varying, vector
from shadercc.ir.values import Storage, Value
from shadercc.passes.coordinates import adjust_builtin
from shadercc.targets.hlsl.model import Model
from shadercc.targets.hlsl.waves import lane_index, lanes_below

_MASKS = {"SubgroupLtMask", "SubgroupLeMask", "SubgroupGtMask", "SubgroupGeMask", "SubgroupEqMask"}
_COMPUTED = {
    "NumWorkgroups",
    "SubgroupSize",
    "SubgroupLocalInvocationId",
    "HelperInvocation",
    "SamplePosition",
    *_MASKS,
}


def adapt_builtins(shader: Shader, model: Model) -> None:
    if size := shader.find_builtin("PointSize", Storage.OUTPUT):
        shader.warn(size.origin, "Direct3D draws points one pixel wide, so the point size is left out")
        size.storage, size.varying = Storage.PRIVATE, Varying()
    flat = (each for each in shader.variables(Storage.INPUT) if each.varying.interpolation == "flat")
    if any(each.varying.sampling == "sample" for each in flat):
        shader.builtin_input("SampleId", UINT)  # a flat input cannot itself ask for per-sample shading
    computed = [each for each in shader.variables(Storage.INPUT) if each.varying.builtin in _COMPUTED]
    with at_start(shader) as builder:
        for variable in computed:
            builder.origin = variable.origin
            builder.store(
                variable, builder.bitcast(_compute(builder, variable.varying.builtin, model), variable.type)
            )
            variable.storage, variable.varying = Storage.PRIVATE, Varying()
    # SV_Position holds w, where FragCoord holds its reciprocal.
    adjust_builtin(shader, "FragCoord", 3, lambda builder, w: builder.op(Op.DIV, 1, w))


def _compute(builder: Builder, name: str, model: Model) -> Value:
    shader = builder.shader
    if name == "NumWorkgroups":
        return builder.load(shader.host_value("workgroup_count", vector(UINT, 3)))
    if name == "HelperInvocation":
        return builder.emit(Op.IS_HELPER, BOOL)
    if name == "SamplePosition":
        sample = builder.load(shader.builtin_input("SampleId", UINT))
        offset = builder.intrinsic(Op.CONVERT, "GetRenderTargetSamplePosition", vector(FLOAT, 2), [sample])
        return builder.op(Op.ADD, offset, 0.5)
    model.require(60, "subgroup operations", builder.origin)
    count = builder.intrinsic(Op.CONVERT, "WaveGetLaneCount", UINT, [])
    if name not in _MASKS:
        return count if name == "SubgroupSize" else lane_index(builder)
    lane = lane_index(builder)
    below, through, every = (
        lanes_below(builder, each) for each in (lane, builder.op(Op.ADD, lane, 1), count)
    )
    pairs = {"Eq": (through, below), "Ge": (every, below), "Gt": (every, through)}
    return {"Lt": below, "Le": through}.get(name[8:10]) or builder.op(Op.BIT_XOR, *pairs[name[8:10]])
