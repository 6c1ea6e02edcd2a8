"""GLSL's built-in variables."""

from typing import NamedTuple

from shadercc.ir.shader import Stage
from shadercc.ir.types import BOOL, FLOAT, INT, UINT, Type, matrix, vector, with_innermost
from shadercc.ir.values import Storage, Variable
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect, Requirement


class Builtin(NamedTuple):
    name: str
    type: Type  # for an array, the type of its elements
    requirement: Requirement | None = None
    is_relaxed: bool = False  # declared at less than full precision
    array: str = ""  # the array of blocks that holds it, if it exists for each vertex or primitive


_UVEC3 = vector(UINT, 3)
_VEC3, _MAT4X3 = vector(FLOAT, 3), matrix(vector(FLOAT, 3), 4)
BLOCKS = {
    **dict.fromkeys(("", "gl_in", "gl_out"), "gl_PerVertex"),
    "gl_MeshVerticesEXT": "gl_MeshPerVertexEXT",
    "gl_MeshPrimitivesEXT": "gl_MeshPerPrimitiveEXT",
}
_BASIC = needs.subgroup("basic")
_INPUTS_AND_OUTPUTS = {
    "Position": Builtin("gl_Position", vector(FLOAT, 4)),
    "PointSize": Builtin("gl_PointSize", FLOAT),
    "PrimitiveId": Builtin("gl_PrimitiveID", INT),
    "TessLevelOuter": Builtin("gl_TessLevelOuter", FLOAT),
    "TessLevelInner": Builtin("gl_TessLevelInner", FLOAT),
    "ClipDistance": Builtin("gl_ClipDistance", FLOAT, needs.CLIP_DISTANCE),
    "CullDistance": Builtin("gl_CullDistance", FLOAT, needs.CULL_DISTANCE),
}
_INPUTS = {
    **_INPUTS_AND_OUTPUTS,
    "VertexIndex": Builtin("gl_VertexID", INT),
    "InstanceId": Builtin("gl_InstanceID", INT),
    "InstanceIndex": Builtin("gl_InstanceIndex", INT),
    "BaseVertex": Builtin("gl_BaseVertex", INT, needs.DRAW_PARAMETERS),
    "BaseInstance": Builtin("gl_BaseInstance", INT, needs.DRAW_PARAMETERS),
    "DrawIndex": Builtin("gl_DrawID", INT, needs.DRAW_PARAMETERS),
    "FragCoord": Builtin("gl_FragCoord", vector(FLOAT, 4)),
    "FrontFacing": Builtin("gl_FrontFacing", BOOL),
    "PointCoord": Builtin("gl_PointCoord", vector(FLOAT, 2), is_relaxed=True),
    "SampleId": Builtin("gl_SampleID", INT, needs.SAMPLE_VARIABLES, is_relaxed=True),
    "SamplePosition": Builtin("gl_SamplePosition", vector(FLOAT, 2), needs.SAMPLE_VARIABLES, is_relaxed=True),
    "SampleMask": Builtin("gl_SampleMaskIn", INT, needs.SAMPLE_MASK_IN),
    "HelperInvocation": Builtin("gl_HelperInvocation", BOOL, needs.HELPER_INVOCATION),
    "Layer": Builtin("gl_Layer", INT, needs.LAYER_INPUT),
    "ViewportIndex": Builtin("gl_ViewportIndex", INT, needs.VIEWPORT_INPUT),
    "InvocationId": Builtin("gl_InvocationID", INT),
    "PatchVertices": Builtin("gl_PatchVerticesIn", INT),
    "TessCoord": Builtin("gl_TessCoord", _VEC3),
    "ViewIndex": Builtin("gl_ViewIndex", INT, needs.MULTIVIEW),
    "DeviceIndex": Builtin("gl_DeviceIndex", INT, needs.DEVICE_GROUP),
    "BaryCoordKHR": Builtin("gl_BaryCoordEXT", _VEC3, needs.BARYCENTRICS),
    "BaryCoordNoPerspKHR": Builtin("gl_BaryCoordNoPerspEXT", _VEC3, needs.BARYCENTRICS),
    "ShadingRateKHR": Builtin("gl_ShadingRateEXT", INT, needs.SHADING_RATE),
    "FragSizeEXT": Builtin("gl_FragSizeEXT", vector(INT, 2), needs.DENSITY),
    "FragInvocationCountEXT": Builtin("gl_FragInvocationCountEXT", INT, needs.DENSITY),
    "FullyCoveredEXT": Builtin("gl_FragFullyCoveredNV", BOOL, needs.FULL_COVERAGE),
    "LaunchIdKHR": Builtin("gl_LaunchIDEXT", _UVEC3),
    "LaunchSizeKHR": Builtin("gl_LaunchSizeEXT", _UVEC3),
    **{
        f"{space}Ray{part}KHR": Builtin(f"gl_{space}Ray{part}EXT", _VEC3)
        for space in ("World", "Object")
        for part in ("Origin", "Direction")
    },
    "RayTminKHR": Builtin("gl_RayTminEXT", FLOAT),
    "RayTmaxKHR": Builtin("gl_RayTmaxEXT", FLOAT),
    "InstanceCustomIndexKHR": Builtin("gl_InstanceCustomIndexEXT", INT),
    "RayGeometryIndexKHR": Builtin("gl_GeometryIndexEXT", INT),
    "ObjectToWorldKHR": Builtin("gl_ObjectToWorldEXT", _MAT4X3),
    "WorldToObjectKHR": Builtin("gl_WorldToObjectEXT", _MAT4X3),
    "HitKindKHR": Builtin("gl_HitKindEXT", UINT),
    "IncomingRayFlagsKHR": Builtin("gl_IncomingRayFlagsEXT", UINT),
    "CullMaskKHR": Builtin("gl_CullMaskEXT", UINT, needs.CULL_MASK),
    "HitTriangleVertexPositionsKHR": Builtin("gl_HitTriangleVertexPositionsEXT", _VEC3, needs.POSITION_FETCH),
    "NumWorkgroups": Builtin("gl_NumWorkGroups", _UVEC3),
    "WorkgroupId": Builtin("gl_WorkGroupID", _UVEC3),
    "LocalInvocationId": Builtin("gl_LocalInvocationID", _UVEC3),
    "GlobalInvocationId": Builtin("gl_GlobalInvocationID", _UVEC3),
    "LocalInvocationIndex": Builtin("gl_LocalInvocationIndex", UINT),
    "SubgroupSize": Builtin("gl_SubgroupSize", UINT, _BASIC, is_relaxed=True),
    "SubgroupLocalInvocationId": Builtin("gl_SubgroupInvocationID", UINT, _BASIC, is_relaxed=True),
    "NumSubgroups": Builtin("gl_NumSubgroups", UINT, _BASIC),
    "SubgroupId": Builtin("gl_SubgroupID", UINT, _BASIC),
    **{
        f"Subgroup{order}Mask": Builtin(f"gl_Subgroup{order}Mask", vector(UINT, 4), needs.subgroup("ballot"))
        for order in ("Eq", "Ge", "Gt", "Le", "Lt")
    },
}
_OUTPUTS = {
    **_INPUTS_AND_OUTPUTS,
    "FragDepth": Builtin("gl_FragDepth", FLOAT),
    "FragStencilRefEXT": Builtin("gl_FragStencilRefARB", INT, needs.STENCIL_EXPORT),
    "SampleMask": Builtin("gl_SampleMask", INT, needs.SAMPLE_VARIABLES),
    "Layer": Builtin("gl_Layer", INT, needs.LAYER_OUTPUT),
    "ViewportIndex": Builtin("gl_ViewportIndex", INT, needs.LAYER_OUTPUT),
    "PrimitiveShadingRateKHR": Builtin("gl_PrimitiveShadingRateEXT", INT, needs.SHADING_RATE),
    "CullPrimitiveEXT": Builtin("gl_CullPrimitiveEXT", BOOL),
    **{
        f"Primitive{shape}IndicesEXT": Builtin(f"gl_Primitive{shape}IndicesEXT", vector(UINT, count))
        for count, shape in enumerate(("Point", "Line", "Triangle"), 1)
    },
}
_STAGE_REQUIREMENTS = {
    (Stage.FRAGMENT, "PrimitiveId"): needs.PRIMITIVE_ID,
    (Stage.GEOMETRY, "Layer"): None,
    (Stage.GEOMETRY, "ViewportIndex"): needs.GEOMETRY_VIEWPORT,
    (Stage.GEOMETRY, "PointSize"): needs.GEOMETRY_POINT_SIZE,
    (Stage.TESSELLATION_CONTROL, "PointSize"): needs.TESSELLATION_POINT_SIZE,
    (Stage.TESSELLATION_EVALUATION, "PointSize"): needs.TESSELLATION_POINT_SIZE,
    (Stage.MESH, "Layer"): None,
    (Stage.MESH, "ViewportIndex"): None,
}


def builtin_of(variable: Variable, dialect: Dialect, stage: Stage) -> Builtin:
    name, is_input = variable.varying.builtin, variable.storage is Storage.INPUT
    builtin = (_INPUTS if is_input else _OUTPUTS).get(name)
    if builtin is None:
        raise dialect.refuse(variable.origin, f"the built-in {name}")
    if (stage, name) in _STAGE_REQUIREMENTS:
        builtin = builtin._replace(requirement=_STAGE_REQUIREMENTS[stage, name])
    if variable.varying.arrayed and not name.endswith("IndicesEXT"):
        mesh_array = "gl_MeshPrimitivesEXT" if variable.varying.per_primitive else "gl_MeshVerticesEXT"
        return builtin._replace(
            array=mesh_array if stage is Stage.MESH else "gl_in" if is_input else "gl_out"
        )
    if name == "PrimitiveId" and is_input and stage is Stage.GEOMETRY:
        return builtin._replace(name="gl_PrimitiveIDIn")
    if name == "FragCoord" and dialect.target == "essl100":
        return builtin._replace(is_relaxed=True)
    if name == "VertexIndex" and dialect.is_vulkan:
        return builtin._replace(name="gl_VertexIndex")
    if name == "ViewIndex" and not dialect.is_vulkan:
        return builtin._replace(name="gl_ViewID_OVR", type=UINT)
    if builtin.requirement is needs.DRAW_PARAMETERS and dialect.version < needs.DRAW_PARAMETERS.desktop.core:
        return builtin._replace(name=f"{builtin.name}ARB")
    return builtin


def builtin_type(dialect: Dialect, stage: Stage, variable: Variable) -> Type:
    return with_innermost(variable.type, builtin_of(variable, dialect, stage).type)
