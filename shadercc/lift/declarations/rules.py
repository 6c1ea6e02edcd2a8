"""What a global variable of each storage may hold, and which stages have which storages and operations."""

from shadercc.errors import ShaderError
from shadercc.ir.nodes import location_of, unsupported
from shadercc.ir.ops import INTERPOLATIONS, Op
from shadercc.ir.shader import RAY_STAGES, WORKGROUP_STAGES, Shader, Stage
from shadercc.ir.types import (
    RAY_QUERY,
    Array,
    Foreign,
    Image,
    Kind,
    Matrix,
    Opaque,
    Sampler,
    Struct,
    Type,
    Varying,
    contained,
    innermost,
    location_count,
)
from shadercc.ir.values import BLOCK_STORAGES, LAID_OUT_STORAGES, Storage, Variable
from shadercc.lift.declarations.varyings import is_by_vertex
from shadercc.lift.rules.patterns import fit
from shadercc.lift.rules.signatures import BUILTIN_TYPES
from shadercc.spirv.limits import MAX_LOCATIONS
from shadercc.spirv.module import Instruction

_TRACING = (Stage.RAY_GENERATION, Stage.CLOSEST_HIT, Stage.MISS)
_FRAGMENT_OPS = (Op.KILL, Op.DEMOTE, Op.IS_HELPER, Op.BEGIN_INTERLOCK, Op.END_INTERLOCK)
_STAGES_OF_OPS: dict[Op, tuple[Stage, ...]] = {
    **dict.fromkeys((*_FRAGMENT_OPS, *INTERPOLATIONS), (Stage.FRAGMENT,)),
    **dict.fromkeys((Op.EMIT_VERTEX, Op.END_PRIMITIVE), (Stage.GEOMETRY,)),
    **dict.fromkeys((Op.IGNORE_INTERSECTION, Op.TERMINATE_RAY), (Stage.ANY_HIT,)),
    Op.SET_MESH_OUTPUTS: (Stage.MESH,),
    Op.EMIT_MESH_TASKS: (Stage.TASK,),
    Op.TRACE_RAY: _TRACING,
    Op.EXECUTE_CALLABLE: (*_TRACING, Stage.CALLABLE),
    Op.REPORT_INTERSECTION: (Stage.INTERSECTION,),
}
_STAGES_OF_STORAGES: dict[Storage, tuple[Stage, ...]] = {
    Storage.OUTPUT: tuple(set(Stage) - {Stage.COMPUTE, Stage.TASK, *RAY_STAGES}),
    Storage.WORKGROUP: WORKGROUP_STAGES,
    Storage.TASK_PAYLOAD: (Stage.TASK, Stage.MESH),
    Storage.RAY_PAYLOAD: RAY_STAGES,
    Storage.INCOMING_RAY_PAYLOAD: (Stage.ANY_HIT, Stage.CLOSEST_HIT, Stage.MISS),
    Storage.CALLABLE_DATA: RAY_STAGES,
    Storage.INCOMING_CALLABLE_DATA: (Stage.CALLABLE,),
    Storage.HIT_ATTRIBUTE: (Stage.INTERSECTION, Stage.ANY_HIT, Stage.CLOSEST_HIT),
    Storage.SHADER_RECORD: RAY_STAGES,
}
_OF_VERTICES = ("Position", "PointSize", "ClipDistance", "CullDistance")
_NOT_TRANSLATED = ("AMD", "NV", "ARM", "QCOM", "HUAWEI", "AMDX")  # the targets refuse these built-ins by name


def check_globals(shader: Shader) -> None:
    for op in shader.ops.intersection(_STAGES_OF_OPS):
        if shader.stage not in _STAGES_OF_OPS[op]:
            for origin in (each.origin for each in shader.nodes() if each.op is op and each.origin):
                raise origin.error(f"a {_in_words(shader.stage)} shader cannot have this {origin.name}")
    for variable in shader.globals:
        _refuse_foreign(variable.type, variable.origin)
        if fault := _fault_in(variable, shader.stage):
            raise ShaderError(
                f"this {_in_words(variable.storage)} variable {fault}", location_of(variable.origin)
            )
    for constant in shader.spec_constants:
        _refuse_foreign(constant.type, constant.origin)


def _refuse_foreign(type: Type, origin: Instruction | None) -> None:
    """Refuses a type that the IR lacks even where no code uses it, since the interface is declared whole."""
    for each in contained(type):
        if isinstance(each, Foreign):
            raise unsupported(origin, f"the type {each} is not translated; only 'spirv' keeps it")


def _in_words(name: str) -> str:
    return name.replace("_", " ")


def _fault_in(variable: Variable, stage: Stage) -> str:
    type, storage = variable.type, variable.storage
    if storage in _STAGES_OF_STORAGES and stage not in _STAGES_OF_STORAGES[storage]:
        return f"cannot be in a {_in_words(stage)} shader"
    if variable.is_descriptor_array and isinstance(type.element, Array):
        return "is an array of arrays of descriptors, which Vulkan does not allow; flatten it"
    if storage is Storage.HANDLE:
        is_handle = isinstance(innermost(type), Image | Sampler | Opaque)
        return "" if is_handle else "must be an image, a sampler or an acceleration structure"
    if storage is Storage.PRIVATE and innermost(type) is RAY_QUERY:
        return ""
    if any(isinstance(each, Image | Sampler | Opaque) for each in contained(type)):
        return "cannot hold an image or a sampler; run spirv-opt --legalize-hlsl on the module first"
    if storage in LAID_OUT_STORAGES:
        block = type if storage in (Storage.PUSH_CONSTANTS, Storage.SHADER_RECORD) else innermost(type)
        may_be_open = storage not in BLOCK_STORAGES - {Storage.STORAGE_BUFFER}
        return _fault_in_layout(block, may_be_open) if isinstance(block, Struct) else "must be a struct"
    if any(isinstance(each, Array) and not each.count for each in contained(type)):
        return "cannot hold an array of no fixed length"
    if storage not in (Storage.INPUT, Storage.OUTPUT):
        return ""
    if variable.varying.arrayed and not isinstance(type, Array):
        return "must be an array, with an element for each vertex"
    if (
        variable.varying.builtin in _OF_VERTICES
        and is_by_vertex(stage, storage)
        and not variable.varying.arrayed
    ):
        return f"must have a {variable.varying.builtin} for each vertex"
    return _fault_in_varying(type.element if variable.varying.arrayed else type, variable.varying, False)


def _fault_in_layout(struct: Struct, may_be_open: bool) -> str:
    for member in struct.members:
        type, inner, strides = member.type, innermost(member.type), member.strides
        which = f"has a member{f' {member.name!r}' if member.name else ''} that"
        if member.offset is None:
            return f"{which} lacks an Offset"
        if not all(strides.arrays) or (isinstance(inner, Matrix) and not strides.matrix):
            return f"{which} lacks an ArrayStride or a MatrixStride"
        if inner.kind is Kind.BOOL:
            return f"{which} is a boolean, which has no layout"
        if any(each % (inner.width // 8 or 1) for each in (member.offset, strides.matrix, *strides.arrays)):
            return f"{which} is not aligned to the size of {inner.scalar}"
        if isinstance(type, Array) and not type.count and not (may_be_open and member is struct.members[-1]):
            return f"{which} has no fixed length, but does not end a storage buffer"
        if isinstance(inner, Struct) and (fault := _fault_in_layout(inner, False)):
            return fault
    return ""


def _fault_in_varying(type: Type, varying: Varying, is_located: bool) -> str:
    inner, is_located = innermost(type), is_located or varying.location is not None
    if (varying.location or 0) + location_count(type) > MAX_LOCATIONS:
        return f"reaches past location {MAX_LOCATIONS - 1}"
    if varying.builtin.endswith(_NOT_TRANSLATED):
        return ""
    if varying.builtin:
        is_fit = fit(BUILTIN_TYPES.get(varying.builtin, "int:32"), (type,))
        return "" if is_fit else f"has the built-in {varying.builtin} with a wrong type, {type}"
    if isinstance(inner, Struct):
        for member in inner.members:
            if member.varying.builtin and inner is not type:
                return f"has the built-in {member.varying.builtin} in an array"
            if fault := _fault_in_varying(member.type, member.varying, is_located):
                return fault
            is_located |= member.varying.location is not None
        return ""
    if inner.kind is Kind.BOOL:
        return "is a boolean, but no built-in"
    if varying.component > 3 or varying.index > 1:
        return "has a Component above 3 or an Index above 1"
    return "" if is_located else "has neither a Location nor a BuiltIn"
