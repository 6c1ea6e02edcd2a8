"""Which operations and operands each kind of image takes."""

from collections.abc import Mapping

from shadercc.ir.nodes import Role
from shadercc.ir.ops import Op
from shadercc.ir.types import FLOAT, INT, Dimension, ImageForm, Type, Value, array, vector
from shadercc.ir.values import Constant

_FILTERED = (Op.SAMPLE, Op.GATHER, Op.QUERY_LOD)
_PLACED = {Role.COORDINATE, Role.LAYER}
_ROLES = {
    Op.SAMPLE: {*Role} - {Role.COMPONENT, Role.VALUE, Role.OFFSETS, Role.SAMPLE},
    Op.GATHER: {*Role} - {Role.DIVISOR, Role.VALUE, Role.DDX, Role.DDY, Role.SAMPLE},
    Op.FETCH: {*_PLACED, Role.LOD, Role.OFFSET, Role.SAMPLE, Role.RESIDENCY},
    Op.READ: {*_PLACED, Role.LOD, Role.OFFSET, Role.SAMPLE, Role.RESIDENCY},
    Op.WRITE: {*_PLACED, Role.LOD, Role.OFFSET, Role.SAMPLE, Role.VALUE},
    Op.TEXEL: {*_PLACED, Role.SAMPLE},
}


def fault_in(op: Op, form: ImageForm, has_sampler: bool, operands: Mapping[Role, Value]) -> str:
    """Says what is wrong with an image instruction, if anything, as the end of a sentence about it."""
    if not _applies(op, form):
        return "does not apply to this kind of image"
    if op in _FILTERED and not (has_sampler or form.combined):
        return "needs an image with a sampler"
    if Role.SAMPLE in _ROLES.get(op, ()) and form.multisampled and Role.SAMPLE not in operands:
        return "needs the operand Sample for a multisampled image"
    if sum(role in operands for role in (Role.BIAS, Role.LOD, Role.DDX)) > 1:
        return "takes only one of Bias, Lod and Grad"
    for role, value in operands.items():
        if role not in _ROLES.get(op, Role) or not _suits(role, form):
            return f"cannot have the operand '{role}' with this kind of image"
        if value.type is not (wanted := _type_of(role, op, form)):
            return f"needs {wanted} for its {role}, not {value.type}"
        if role is Role.COMPONENT and isinstance(value, Constant) and value.bits > 3:
            return f"has no component {value.integer}"
    return ""


def _applies(op: Op, form: ImageForm) -> bool:
    if form.dimension is Dimension.SUBPASS:
        return op is Op.READ
    if op in (Op.READ, Op.WRITE, Op.TEXEL):
        return form.storage
    if op is Op.QUERY_SIZE:
        return True
    if op is Op.QUERY_SAMPLES:
        return form.multisampled
    if op is Op.FETCH:
        return not form.storage and form.dimension is not Dimension.CUBE
    if op is Op.GATHER and form.dimension not in (Dimension.D2, Dimension.CUBE):
        return False
    return not (form.storage or form.multisampled or form.dimension is Dimension.BUFFER)


def _suits(role: Role, form: ImageForm) -> bool:
    match role:
        case Role.OFFSET | Role.OFFSETS:
            return form.dimension is not Dimension.CUBE
        case Role.DIVISOR:
            return form.dimension is not Dimension.CUBE and not form.arrayed
        case Role.REFERENCE:
            return form.dimension is not Dimension.D3 and form.component.kind is FLOAT.kind
        case Role.SAMPLE:
            return form.multisampled
    return True


def _type_of(role: Role, op: Op, form: ImageForm) -> Type:
    position = FLOAT if op in _FILTERED else INT
    match role:
        case Role.COORDINATE | Role.DDX | Role.DDY:
            return vector(position, form.coordinate_count)
        case Role.LAYER | Role.LOD:
            return position
        case Role.OFFSET:
            return vector(INT, form.coordinate_count)
        case Role.OFFSETS:
            return array(vector(INT, 2), 4)
        case Role.VALUE:
            return vector(form.component, 4)
        case Role.COMPONENT | Role.SAMPLE | Role.RESIDENCY:
            return INT
    return FLOAT
