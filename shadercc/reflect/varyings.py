"""Splits a stage input or output into its parts, and gives each part its location."""

from dataclasses import replace

from shadercc.ir.types import Array, Feedback, Matrix, Struct, Type, Varying, array, location_count
from shadercc.ir.values import Constant, Variable, composite


def type_at_vertex(variable: Variable) -> Type:
    """Returns the type for one vertex, without the outer per-vertex array if there is one."""
    return variable.type.element if variable.varying.arrayed else variable.type


def split(variable: Variable) -> list[Variable]:
    """Returns one variable for each member, element or column, with the decorations that it inherits."""
    type, outer = type_at_vertex(variable), variable.varying
    parts, location, offset = [], outer.location, outer.feedback.offset
    for index in range(type.count):
        own = type.part(index)
        part = replace(variable, type=own, name=variable.name and f"{variable.name}_{index}")
        if isinstance(type, Struct):
            member = type.members[index]
            part.name = "_".join(filter(None, (variable.name, member.name)))
            part.relaxed |= member.relaxed
            part.varying = _inherit(member.varying, outer)
            location = location if member.varying.location is None else member.varying.location
        part.varying = replace(part.varying, location=location)
        if outer.source_semantic and not isinstance(type, Struct):
            part.varying = replace(
                part.varying,
                source_semantic=_offset_semantic(outer.source_semantic, index * location_count(own)),
            )
        if offset is not None:
            offset += -offset % _alignment(own)
            part.varying = replace(part.varying, feedback=part.varying.feedback._replace(offset=offset))
            offset += packed_size(own)
        if outer.arrayed:
            part.type = array(own, variable.type.count)
        part.initializer = _initial_part(variable, index, part.type)
        location = None if location is None else location + location_count(own)
        parts.append(part)
    return parts


def _offset_semantic(semantic: str, rows: int) -> str:
    """Adds `rows` to a semantic's index, since the rows of an array or a matrix have consecutive ones."""
    name = semantic.rstrip("0123456789")
    return f"{name}{int(semantic[len(name) :] or 0) + rows}"


def _initial_part(variable: Variable, index: int, type: Type) -> Constant | None:
    whole = variable.initializer
    if not isinstance(whole, Constant):
        return None
    if variable.varying.arrayed:
        return composite(type, [each.part(index) for each in whole.components()])
    return whole.part(index)


def _alignment(type: Type) -> int:
    if isinstance(type, Struct):
        return max((_alignment(each.type) for each in type.members), default=1)
    return _alignment(type.element) if isinstance(type, Array) else type.width // 8 or 4


def packed_size(type: Type) -> int:
    """Returns the size in bytes with each scalar at its own alignment. A boolean takes four bytes."""
    if not isinstance(type, Struct):
        return type.count * (
            packed_size(type.element) if isinstance(type, Array | Matrix) else _alignment(type)
        )
    end = 0
    for member in type.members:
        end += -end % _alignment(member.type) + packed_size(member.type)
    return end + -end % _alignment(type)


def _inherit(own: Varying, outer: Varying) -> Varying:
    inherited = zip(own.feedback, outer.feedback, strict=True)
    return replace(
        own,
        interpolation=outer.interpolation if own.interpolation == "smooth" else own.interpolation,
        sampling=outer.sampling if own.sampling == "center" else own.sampling,
        invariant=own.invariant or outer.invariant,
        arrayed=outer.arrayed,
        patch=outer.patch,
        per_primitive=own.per_primitive or outer.per_primitive,
        stream=own.stream or outer.stream,
        feedback=Feedback(*(theirs if ours is None else ours for ours, theirs in inherited)),
    )
