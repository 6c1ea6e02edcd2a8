"""Adapts the built-in variables that HLSL has as functions, defines differently, or lacks."""

from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.effects import HAS_EFFECTS
from shadercc.ir.intrinsics import Intrinsic
from shadercc.ir.nodes import root
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, FLOAT, UINT, VOID, Value, vector
from shadercc.ir.values import Storage
from shadercc.passes.interface.builtin_types import retype_builtins
from shadercc.passes.interface.computed_builtins import compute_builtins
from shadercc.passes.interface.coordinates import adjust_builtin
from shadercc.passes.interface.point_size import drop_point_size
from shadercc.passes.interface.sample_shading import (
    keep_sample_rate,
    mask_own_sample,
    own_sample,
    runs_per_sample,
)
from shadercc.passes.sync.subgroup_polyfills import SUBGROUP_MASKS
from shadercc.targets.hlsl.model import ShaderModel


def adapt_builtins(shader: Shader, model: ShaderModel) -> None:
    _check_incoming_point_size(shader, model)
    drop_point_size(shader, "Direct3D")
    if incoming := shader.find_builtin("PointSize", Storage.INPUT):
        incoming.make_private()
    keep_sample_rate(shader, can_qualify_position=True)
    _narrow_coverage(shader)
    compute_builtins(shader, SUBGROUP_MASKS)
    compute_builtins(
        shader,
        {
            "NumWorkgroups": lambda builder: builder.load(
                shader.host_value("workgroup_count", vector(UINT, 3))
            ),
            "HelperInvocation": lambda builder: builder.emit(Op.IS_HELPER, BOOL),
            "SamplePosition": _sample_position,
            "SubgroupSize": partial(_query_wave, model, "WaveGetLaneCount"),
            "SubgroupLocalInvocationId": partial(_query_wave, model, "WaveGetLaneIndex"),
        },
    )
    # SV_Position holds w, where FragCoord holds its reciprocal.
    adjust_builtin(shader, "FragCoord", 3, lambda builder, w: builder.op(Op.DIV, 1, w))


def _check_incoming_point_size(shader: Shader, model: ShaderModel) -> None:
    """No stage passes the point size on.

    An incoming one may only feed the outgoing one, which is dropped too.
    """
    sizes = [each for each in shader.globals if each.varying.builtin == "PointSize" and each.varying.arrayed]
    tainted: set[Value] = set()
    for node in shader.nodes() if sizes else ():
        if (node.op is Op.LOAD and root(node.args[0]) in sizes) or not tainted.isdisjoint(node.args):
            tainted.add(node)
            is_passed_on = node.op is Op.STORE and root(node.args[0]).varying.builtin == "PointSize"
            if not is_passed_on and (
                node.type is VOID or (node.op in HAS_EFFECTS and node.op is not Op.LOAD)
            ):
                raise model.refuse(node.origin, "a use of another vertex's point size", "a varying")


def _narrow_coverage(shader: Shader) -> None:
    """Masks SV_Coverage, which covers the whole pixel even if the shader runs for each sample."""
    if shader.find_builtin("SampleMask", Storage.INPUT) and runs_per_sample(shader):
        retype_builtins(shader, lambda each: UINT if each.varying.builtin == "SampleMask" else each.type)
        mask_own_sample(shader)


def _sample_position(builder: Builder) -> Value:
    sample = own_sample(builder)
    offset = builder.intrinsic(Intrinsic("GetRenderTargetSamplePosition"), vector(FLOAT, 2), [sample])
    return builder.op(Op.ADD, offset, 0.5)


def _query_wave(model: ShaderModel, function: str, builder: Builder) -> Value:
    model.require(60, "subgroup operations", builder.origin or builder.shader.entry.origin)
    return builder.intrinsic(Intrinsic(function), UINT, [])
