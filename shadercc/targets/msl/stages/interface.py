"""Gives each input and output its attribute, and adapts those that Metal has differently."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.ops import Op
from shadercc.ir.shader import VERTEX_STAGES, Shader, Stage
from shadercc.ir.types import BOOL, FLOAT, UINT, Type, Value, vector
from shadercc.ir.values import Storage, Variable
from shadercc.passes.interface.builtin_types import retype_builtins
from shadercc.passes.interface.computed_builtins import compute_builtins
from shadercc.passes.interface.coordinates import adjust_builtin, fix_clip_space
from shadercc.passes.interface.sample_shading import (
    keep_sample_rate,
    mask_own_sample,
    own_sample,
    runs_per_sample,
)
from shadercc.passes.interface.stage_structs import is_between_stages, require_position
from shadercc.passes.sync.subgroup_polyfills import SUBGROUP_MASKS
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect, Requirement
from shadercc.targets.msl.operations.simd import require_simd
from shadercc.targets.msl.stages.clip_distances import pass_clip_distances
from shadercc.targets.msl.stages.interpolants import interpolate_explicitly


class _Builtin(NamedTuple):
    attribute: str
    type: Type = UINT
    requirement: Requirement | None = None


_VEC2, _VEC3, _VEC4, _UVEC3 = vector(FLOAT, 2), vector(FLOAT, 3), vector(FLOAT, 4), vector(UINT, 3)
_BUILTINS = {
    "VertexIndex": _Builtin("vertex_id"),
    "InstanceIndex": _Builtin("instance_id"),
    "BaseVertex": _Builtin("base_vertex"),
    "BaseInstance": _Builtin("base_instance"),
    "Position": _Builtin("position", _VEC4),
    "PointSize": _Builtin("point_size", FLOAT),
    "ClipDistance": _Builtin("clip_distance", FLOAT),
    "Layer": _Builtin("render_target_array_index"),
    "ViewportIndex": _Builtin("viewport_array_index"),
    "FragCoord": _Builtin("position", _VEC4),
    "FrontFacing": _Builtin("front_facing", BOOL),
    "PointCoord": _Builtin("point_coord", _VEC2),
    "PrimitiveId": _Builtin("primitive_id", requirement=needs.PRIMITIVE_ID),
    "SampleId": _Builtin("sample_id"),
    "SampleMask": _Builtin("sample_mask"),
    "FragDepth": _Builtin("depth(any)", FLOAT),
    "FragStencilRefEXT": _Builtin("stencil"),
    "BaryCoordKHR": _Builtin("barycentric_coord, center_perspective", _VEC3, needs.BARYCENTRICS),
    "BaryCoordNoPerspKHR": _Builtin("barycentric_coord, center_no_perspective", _VEC3, needs.BARYCENTRICS),
    "CullPrimitiveEXT": _Builtin("primitive_culled", BOOL),
    "NumWorkgroups": _Builtin("threadgroups_per_grid", _UVEC3),
    "WorkgroupId": _Builtin("threadgroup_position_in_grid", _UVEC3),
    "LocalInvocationId": _Builtin("thread_position_in_threadgroup", _UVEC3),
    "GlobalInvocationId": _Builtin("thread_position_in_grid", _UVEC3),
    "LocalInvocationIndex": _Builtin("thread_index_in_threadgroup"),
    "SubgroupSize": _Builtin("threads_per_simdgroup"),
    "SubgroupLocalInvocationId": _Builtin("thread_index_in_simdgroup"),
    "NumSubgroups": _Builtin("simdgroups_per_threadgroup"),
    "SubgroupId": _Builtin("simdgroup_index_in_threadgroup"),
}
_CONSERVATIVE_DEPTH = {"DepthGreater": "depth(greater)", "DepthLess": "depth(less)"}


def flip_vertex(shader: Shader, flip_y: bool) -> None:
    """Flips the position that a function returns. A mesh's positions are flipped as they are exported."""
    fix_clip_space(shader, flip_y and shader.stage in VERTEX_STAGES, depth_from_minus_one=False)


def adapt_interface(shader: Shader, dialect: Dialect) -> None:
    stencil = shader.find_builtin("FragStencilRefEXT", Storage.OUTPUT)
    if stencil and "EarlyFragmentTests" in shader.modes:  # it has no effect then, and Metal rejects it
        stencil.make_private()
    for variable in shader.variables(Storage.INPUT):
        if variable.varying.per_primitive:
            variable.varying = replace(variable.varying, interpolation="flat")
    _check_barycentrics(shader, dialect)
    if shader.variables(Storage.OUTPUT):  # a function with none draws nothing, and returns nothing
        require_position(shader)
    keep_sample_rate(shader)
    if runs_per_sample(shader):
        for axis in range(2):
            adjust_builtin(shader, "FragCoord", axis, partial(_at_own_sample, axis))
    interpolate_explicitly(shader, dialect)
    pass_clip_distances(shader)
    compute_builtins(
        shader,
        {
            **SUBGROUP_MASKS,
            "SamplePosition": _sample_position,
            "HelperInvocation": partial(_is_helper, dialect),
        },
    )
    for variable in shader.variables(Storage.INPUT, Storage.OUTPUT):
        semantic = variable.varying.semantic or _attribute(shader, variable, dialect)
        variable.varying = replace(variable.varying, semantic=semantic)
    retype_builtins(shader, _builtin_type)
    mask_own_sample(shader)
    if sample := shader.find_builtin("SampleId", Storage.INPUT):
        sample.varying = replace(sample.varying, semantic=_BUILTINS["SampleId"].attribute)


def _builtin_type(variable: Variable) -> Type:
    name = variable.varying.builtin
    return variable.type if name == "ClipDistance" or name not in _BUILTINS else _BUILTINS[name].type


def _attribute(shader: Shader, variable: Variable, dialect: Dialect) -> str:
    varying, name = variable.varying, variable.varying.builtin
    if name and name not in _BUILTINS:
        raise dialect.refuse(variable.origin, f"the built-in {name}")
    if name:
        if "Subgroup" in name:
            require_simd(dialect, shader, variable.origin or shader.entry.origin)
        dialect.require(_BUILTINS[name].requirement, variable.origin)
        if name == "SampleMask" and variable.storage is Storage.INPUT and "PostDepthCoverage" in shader.modes:
            return "sample_mask, post_depth_coverage"
        depth_modes = [each for mode, each in _CONSERVATIVE_DEPTH.items() if mode in shader.modes]
        return depth_modes[0] if depth_modes and name == "FragDepth" else _BUILTINS[name].attribute
    if variable.type.width == 64:
        raise dialect.refuse(variable.origin, "64-bit inputs and outputs")
    if is_between_stages(shader, variable):
        return f"user(locn{varying.location}{f'_{varying.component}' if varying.component else ''})"
    return f"{'attribute' if shader.stage is Stage.VERTEX else 'color'}({varying.location})"


def _check_barycentrics(shader: Shader, dialect: Dialect) -> None:
    found = [each for each in shader.variables(Storage.INPUT) if each.varying.builtin.startswith("BaryCoord")]
    for variable in found:
        if variable.varying.sampling != "center":
            raise dialect.refuse(
                variable.origin, f"barycentric coordinates at the {variable.varying.sampling}"
            )
        if variable is not found[0]:
            raise dialect.refuse(variable.origin, "barycentric coordinates both with and without perspective")


def _sample_position(builder: Builder) -> Value:
    return builder.intrinsic(Intrinsic("get_sample_position"), _VEC2, [own_sample(builder)])


def _at_own_sample(axis: int, builder: Builder, centre: Value) -> Value:
    return builder.op(Op.ADD, builder.op(Op.FLOOR, centre), builder.extract(_sample_position(builder), axis))


def _is_helper(dialect: Dialect, builder: Builder) -> Value:
    dialect.require(needs.HELPER_INVOCATION, builder.origin or builder.shader.entry.origin)
    return builder.intrinsic(Intrinsic("simd_is_helper_thread", Effect.CONVERGENT), BOOL, [])
