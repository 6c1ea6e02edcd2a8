"""The locations of the parts of a stage input or output."""

from dataclasses import replace

from shadercc.ir.types import Struct, Varying, location_count
from shadercc.ir.values import Constant, Variable


def split(variable: Variable) -> list[Variable]:
    """One variable for each member, element or column, with the decorations that it inherits."""
    type, outer, initializer = variable.type, variable.varying, variable.initializer
    parts, location = [], outer.location
    for index in range(type.count):
        part = replace(variable, type=type.part(index), name=variable.name and f"{variable.name}_{index}")
        if isinstance(type, Struct):
            member = type.members[index]
            part.name = "_".join(filter(None, (variable.name, member.name)))
            part.relaxed |= member.relaxed
            part.varying = _inherit(member.varying, outer)
            location = location if member.varying.location is None else member.varying.location
        part.varying = replace(part.varying, location=location)
        part.initializer = initializer.part(index) if isinstance(initializer, Constant) else None
        location = None if location is None else location + location_count(part.type)
        parts.append(part)
    return parts


def _inherit(own: Varying, outer: Varying) -> Varying:
    return replace(
        own,
        interpolation=outer.interpolation if own.interpolation == "smooth" else own.interpolation,
        sampling=outer.sampling if own.sampling == "center" else own.sampling,
        invariant=own.invariant or outer.invariant,
    )
