"""The parameters through which an entry point meets the pipeline, and how inputs are read from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Function
from shadercc.ir.types import INT, Struct, Type, array
from shadercc.ir.values import Storage, Variable, constant, zero
from shadercc.passes.interface.interface_structs import Field, unpack


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Port(Variable):
    # Its declaration, with fields for `name`, and for the `type` and `count` of an array's elements.
    form: str


class RayPayload(Struct):
    """From model 6.7 it has to say which stages use it."""

    __slots__ = ()


def add_port(function: Function, type: Type, name: str, form: str) -> Port:
    port = Port(type, Storage.REFERENCE, function.origin, name=name, form=form)
    function.parameters.append(port)
    return port


def read_system_values(builder: Builder, function: Function, fields: Sequence[Field]) -> list[Port]:
    """Each is a parameter of its own."""
    ports = []
    for member, (share,) in fields:
        form = f"{{type}} {{name}} : {member.varying.semantic}"
        ports.append(add_port(function, member.type, f"{share.variable.varying.builtin}_in", form))
        value = builder.load(ports[-1])
        if member.type.count < share.variable.type.count:  # only triangles have a third coordinate
            value = builder.vector([value, zero(member.type.scalar)])
        unpack(builder, share, value)
    return ports


def read_vertices(
    builder: Builder, function: Function, struct: Type, fields: Sequence[Field], count: int, form: str
) -> None:
    name = "output_points" if form.startswith("const OutputPatch") else "stage_input"
    port = add_port(function, array(struct, count), name, form)
    shares = [(at, share) for at, field in enumerate(fields) for share in field.shares]
    # The source's arrays may be longer than the patch, or shorter.
    for length in sorted({min(count, share.variable.type.count) for _, share in shares}):
        with builder.count_up(constant(INT, length)) as vertex:
            for at, share in shares:
                if min(count, share.variable.type.count) == length:
                    unpack(builder, share, builder.load(builder.access(port, vertex, at)), vertex)
