"""The built-in variables that HLSL has as functions, has differently, or lacks."""

from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, FLOAT, UINT, vector
from shadercc.ir.values import Value
from shadercc.passes.computed_builtins import compute_builtins, drop_point_size
from shadercc.passes.coordinates import adjust_builtin
from shadercc.passes.sample_shading import keep_sample_rate, own_sample
from shadercc.passes.subgroup_polyfills import SUBGROUP_MASKS
from shadercc.targets.hlsl.model import Model


def adapt_builtins(shader: Shader, model: Model) -> None:
    drop_point_size(shader, "Direct3D")
    keep_sample_rate(shader)
    compute_builtins(shader, SUBGROUP_MASKS)
    compute_builtins(
        shader,
        {
            "NumWorkgroups": lambda builder: builder.load(
                shader.host_value("workgroup_count", vector(UINT, 3))
            ),
            "HelperInvocation": lambda builder: builder.emit(Op.IS_HELPER, BOOL),
            "SamplePosition": _sample_position,
            "SubgroupSize": partial(_ask_wave, model, "WaveGetLaneCount"),
            "SubgroupLocalInvocationId": partial(_ask_wave, model, "WaveGetLaneIndex"),
        },
    )
    # SV_Position holds w, where FragCoord holds its reciprocal.
    adjust_builtin(shader, "FragCoord", 3, lambda builder, w: builder.op(Op.DIV, 1, w))


def _sample_position(builder: Builder) -> Value:
    sample = own_sample(builder)
    offset = builder.intrinsic(Op.CONVERT, "GetRenderTargetSamplePosition", vector(FLOAT, 2), [sample])
    return builder.op(Op.ADD, offset, 0.5)


def _ask_wave(model: Model, function: str, builder: Builder) -> Value:
    model.require(60, "subgroup operations", builder.origin or builder.shader.entry.origin)
    return builder.intrinsic(Op.CONVERT, function, UINT, [])
