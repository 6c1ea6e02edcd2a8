"""Maps built-in variables to WGSL's built-in values, and emulates or refuses those that it lacks."""

from typing import NamedTuple

from shadercc.ir.departures import Departure
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, FLOAT, UINT, Type, vector
from shadercc.ir.values import Storage, Variable
from shadercc.passes.interface.builtin_types import retype_builtins
from shadercc.passes.interface.computed_builtins import compute_builtins
from shadercc.passes.interface.early_tests import EARLY_TESTS, drop_unobservable_early_tests
from shadercc.passes.interface.point_size import drop_point_size
from shadercc.passes.interface.sample_shading import (
    keep_sample_rate,
    mask_own_sample,
    runs_per_sample,
    use_of_sample_position,
)
from shadercc.passes.interface.stage_structs import require_position
from shadercc.passes.sync.subgroup_polyfills import SUBGROUP_MASKS
from shadercc.targets.wgsl.dialect import refuse
from shadercc.targets.wgsl.operations.subgroups import check_stage


class Builtin(NamedTuple):
    name: str
    type: Type | None = UINT  # None keeps the source's type
    enable: str = ""


_VEC4, _UVEC3 = vector(FLOAT, 4), vector(UINT, 3)
_INPUTS = {
    "VertexIndex": Builtin("vertex_index"),
    "InstanceIndex": Builtin("instance_index"),
    "FragCoord": Builtin("position", _VEC4),
    "FrontFacing": Builtin("front_facing", BOOL),
    "PrimitiveId": Builtin("primitive_index", enable="primitive_index"),
    "SampleId": Builtin("sample_index"),
    "SampleMask": Builtin("sample_mask"),
    "NumWorkgroups": Builtin("num_workgroups", _UVEC3),
    "WorkgroupId": Builtin("workgroup_id", _UVEC3),
    "LocalInvocationId": Builtin("local_invocation_id", _UVEC3),
    "GlobalInvocationId": Builtin("global_invocation_id", _UVEC3),
    "LocalInvocationIndex": Builtin("local_invocation_index"),
    "SubgroupSize": Builtin("subgroup_size", enable="subgroups"),
    "SubgroupLocalInvocationId": Builtin("subgroup_invocation_id", enable="subgroups"),
    "NumSubgroups": Builtin("num_subgroups", enable="subgroups"),
    "SubgroupId": Builtin("subgroup_id", enable="subgroups"),
}
_OUTPUTS = {
    "Position": Builtin("position", _VEC4),
    "ClipDistance": Builtin("clip_distances", None, enable="clip_distances"),
    "FragDepth": Builtin("frag_depth", FLOAT),
    "SampleMask": Builtin("sample_mask"),
}
_MAX_CLIP_DISTANCES = 8


def builtin_of(variable: Variable) -> Builtin:
    name, is_input = variable.varying.builtin, variable.storage is Storage.INPUT
    builtin = (_INPUTS if is_input else _OUTPUTS).get(name)
    if builtin is None:
        raise refuse(variable.origin, f"the built-in {'input' if is_input else 'output'} {name}")
    if name == "ClipDistance" and variable.type.count > _MAX_CLIP_DISTANCES:
        raise refuse(variable.origin, f"more than {_MAX_CLIP_DISTANCES} clip distances")
    return builtin


def adapt_interface(shader: Shader) -> None:
    drop_point_size(shader, "WebGPU")
    require_position(shader)
    keep_sample_rate(shader)
    compute_builtins(shader, SUBGROUP_MASKS)
    for variable in shader.variables(Storage.INPUT):
        if "Subgroup" in variable.varying.builtin:
            check_stage(shader, variable.origin)
    retype_builtins(shader, lambda variable: builtin_of(variable).type or variable.type)
    mask_own_sample(shader)
    if runs_per_sample(shader) and (use := use_of_sample_position(shader)):
        cause = "WebGPU may give each sample its pixel's centre as its position"
        shader.depart(Departure.PIXEL_CENTER, use.origin, cause, "convert its x and y to integers first")
    drop_unobservable_early_tests(shader)
    if EARLY_TESTS in shader.modes:
        what = "early fragment tests in a shader that discards, masks samples or writes memory"
        raise refuse(shader.entry.origin, what)
