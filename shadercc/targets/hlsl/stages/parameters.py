"""The parameters that connect a stage to the pipeline, and the code that reads inputs from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Function
from shadercc.ir.types import INT, Struct, Type, array
from shadercc.ir.values import Storage, Variable, constant, zero
from shadercc.passes.interface.interface_structs import Field, unpack


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class StageParameter(Variable):
    """A parameter with HLSL syntax of its own, such as a semantic, a patch or a stream."""

    # Its declaration, with fields for `name`, and for the `type` and `count` of an array's elements.
    template: str


class RayPayload(Struct):
    """The struct of a ray payload. From model 6.7 it has to state which stages access it."""

    __slots__ = ()


def add_parameter(function: Function, type: Type, name: str, template: str) -> StageParameter:
    parameter = StageParameter(type, Storage.REFERENCE, function.origin, name=name, template=template)
    function.parameters.append(parameter)
    return parameter


def read_system_values(builder: Builder, function: Function, fields: Sequence[Field]) -> list[StageParameter]:
    """Adds a parameter for each system value, and copies it to its variable."""
    parameters = []
    for member, (share,) in fields:
        template = f"{{type}} {{name}} : {member.varying.semantic}"
        parameters.append(
            add_parameter(function, member.type, f"{share.variable.varying.builtin}_in", template)
        )
        value = builder.load(parameters[-1])
        if member.type.count < share.variable.type.count:  # only triangles have a third coordinate
            value = builder.vector([value, zero(member.type.scalar)])
        unpack(builder, share, value)
    return parameters


def read_vertices(
    builder: Builder, function: Function, struct: Type, fields: Sequence[Field], count: int, template: str
) -> None:
    """Adds a parameter for an array of vertices, and copies it to the input variables."""
    name = "output_points" if template.startswith("const OutputPatch") else "stage_input"
    parameter = add_parameter(function, array(struct, count), name, template)
    shares = [(at, share) for at, field in enumerate(fields) for share in field.shares]
    # The source's arrays may be longer than the patch, or shorter.
    for length in sorted({min(count, share.variable.type.count) for _, share in shares}):
        with builder.count_up(constant(INT, length)) as vertex:
            for at, share in shares:
                if min(count, share.variable.type.count) == length:
                    unpack(builder, share, builder.load(builder.access(parameter, vertex, at)), vertex)
