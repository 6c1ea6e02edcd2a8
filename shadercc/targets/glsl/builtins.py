"""GLSL's built-in variables."""

from typing import NamedTuple

from shadercc.ir.types import BOOL, FLOAT, INT, UINT, Type, vector, with_innermost
from shadercc.ir.values import Storage, Variable
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect, Feature


class Builtin(NamedTuple):
    name: str
    type: Type  # of an array's elements
    feature: Feature | None = None
    is_narrow: bool = False  # declared at less than full precision


_UVEC3 = vector(UINT, 3)
_BASIC = needs.subgroup("basic")
_EITHER_WAY = {
    "ClipDistance": Builtin("gl_ClipDistance", FLOAT, needs.CLIP_DISTANCE),
    "CullDistance": Builtin("gl_CullDistance", FLOAT, needs.CULL_DISTANCE),
}
_INPUTS = {
    **_EITHER_WAY,
    "VertexIndex": Builtin("gl_VertexID", INT),
    "InstanceId": Builtin("gl_InstanceID", INT),
    "InstanceIndex": Builtin("gl_InstanceIndex", INT),
    "BaseVertex": Builtin("gl_BaseVertex", INT, needs.DRAW_PARAMETERS),
    "BaseInstance": Builtin("gl_BaseInstance", INT, needs.DRAW_PARAMETERS),
    "DrawIndex": Builtin("gl_DrawID", INT, needs.DRAW_PARAMETERS),
    "FragCoord": Builtin("gl_FragCoord", vector(FLOAT, 4)),
    "FrontFacing": Builtin("gl_FrontFacing", BOOL),
    "PointCoord": Builtin("gl_PointCoord", vector(FLOAT, 2), is_narrow=True),
    "SampleId": Builtin("gl_SampleID", INT, needs.SAMPLE_VARIABLES, is_narrow=True),
    "SamplePosition": Builtin("gl_SamplePosition", vector(FLOAT, 2), needs.SAMPLE_VARIABLES, is_narrow=True),
    "SampleMask": Builtin("gl_SampleMaskIn", INT, needs.SAMPLE_MASK_IN),
    "HelperInvocation": Builtin("gl_HelperInvocation", BOOL, needs.HELPER_INVOCATION),
    "PrimitiveId": Builtin("gl_PrimitiveID", INT, needs.PRIMITIVE_ID),
    "Layer": Builtin("gl_Layer", INT, needs.LAYER_INPUT),
    "ViewportIndex": Builtin("gl_ViewportIndex", INT, needs.VIEWPORT_INPUT),
    "NumWorkgroups": Builtin("gl_NumWorkGroups", _UVEC3),
    "WorkgroupId": Builtin("gl_WorkGroupID", _UVEC3),
    "LocalInvocationId": Builtin("gl_LocalInvocationID", _UVEC3),
    "GlobalInvocationId": Builtin("gl_GlobalInvocationID", _UVEC3),
    "LocalInvocationIndex": Builtin("gl_LocalInvocationIndex", UINT),
    "SubgroupSize": Builtin("gl_SubgroupSize", UINT, _BASIC, is_narrow=True),
    "SubgroupLocalInvocationId": Builtin("gl_SubgroupInvocationID", UINT, _BASIC, is_narrow=True),
    "NumSubgroups": Builtin("gl_NumSubgroups", UINT, _BASIC),
    "SubgroupId": Builtin("gl_SubgroupID", UINT, _BASIC),
    **{
        f"Subgroup{order}Mask": Builtin(f"gl_Subgroup{order}Mask", vector(UINT, 4), needs.subgroup("ballot"))
        for order in ("Eq", "Ge", "Gt", "Le", "Lt")
    },
}
_OUTPUTS = {
    **_EITHER_WAY,
    "Position": Builtin("gl_Position", vector(FLOAT, 4)),
    "PointSize": Builtin("gl_PointSize", FLOAT),
    "FragDepth": Builtin("gl_FragDepth", FLOAT),
    "SampleMask": Builtin("gl_SampleMask", INT, needs.SAMPLE_VARIABLES),
    "Layer": Builtin("gl_Layer", INT, needs.LAYER_OUTPUT),
    "ViewportIndex": Builtin("gl_ViewportIndex", INT, needs.LAYER_OUTPUT),
}


def builtin_of(variable: Variable, dialect: Dialect) -> Builtin:
    name = variable.varying.builtin
    builtin = (_INPUTS if variable.storage is Storage.INPUT else _OUTPUTS).get(name)
    if builtin is None:
        raise dialect.refuse(variable.origin, f"the built-in {name}")
    if name == "VertexIndex" and dialect.is_vulkan:
        return builtin._replace(name="gl_VertexIndex")
    if builtin.feature is needs.DRAW_PARAMETERS and dialect.version < needs.DRAW_PARAMETERS.desktop.core:
        return builtin._replace(name=f"{builtin.name}ARB")
    return builtin


def builtin_type(dialect: Dialect, variable: Variable) -> Type:
    return with_innermost(variable.type, builtin_of(variable, dialect).type)
