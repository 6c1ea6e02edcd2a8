"""Passes a stage's inputs and outputs in structs, through a new entry point that calls the old one.

    in vec2 uv; out vec4 color; void main() { ... }
    Output main(Input input) { uv = input.uv; body(); Output output; output.color = color; return output; }

The variables stay, as the invocation's own. Each member of a struct holds components of one or more of them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shadercc.ir.builder import Builder, Index
from shadercc.ir.nodes import Function
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID, Array, Member, Struct, Value
from shadercc.ir.values import Variable, zero
from shadercc.reflect.varyings import type_at_vertex


class Share(NamedTuple):
    """A variable's part in a member: the whole of a scalar or vector, or one element of an array."""

    variable: Variable
    component: int = 0  # the member's first that it takes
    element: int = 0
    row: int | None = None  # where the member is an array or a matrix, whose one part the variable is


class Field(NamedTuple):
    member: Member
    shares: Sequence[Share] = ()


def struct_of(name: str, fields: Sequence[Field]) -> Struct:
    return Struct(name, tuple(field.member for field in fields))


def wrap_entry_point(shader: Shader) -> tuple[Builder, Function]:
    """Gives the shader an empty entry point. Returns a builder for it, and the old one."""
    body, shader.entry = shader.entry, Function(shader.entry.name, origin=shader.entry.origin)
    body.name = f"{shader.stage}_main"
    shader.functions.append(shader.entry)
    return Builder(shader, shader.entry.body, body.origin), body


def unpack(builder: Builder, share: Share, member: Value, *vertex: Index) -> None:
    """Sets a variable from the value of the member that holds it."""
    type = type_at_vertex(share.variable)
    type = type.element if isinstance(type, Array) else type
    member = member if share.row is None else builder.extract(member, share.row)
    value = builder.swizzle(member, range(share.component, share.component + type.count))
    value = builder.bitcast(value, type)
    builder.store(_place(builder, share, vertex), value)


def return_packed(
    builder: Builder, function: Function, name: str, fields: Sequence[Field], *vertex: Index
) -> None:
    """Ends a function by returning a struct of the variables' values."""
    function.result = struct_of(name, fields) if fields else VOID
    result = builder.local(function.result, "stage_output")
    for at, field in enumerate(fields):
        value = builder.construct(field.member.type, list(_components(builder, field, vertex)))
        builder.store(builder.access(result, at), value)
    builder.emit(Op.RETURN, VOID, *([builder.load(result)] if fields else []))


def _place(builder: Builder, share: Share, vertex: Sequence[Index]) -> Value:
    is_array = isinstance(type_at_vertex(share.variable), Array)
    return builder.access(share.variable, *vertex, *[share.element] * is_array)


def _components(builder: Builder, field: Field, vertex: Sequence[Index]) -> Iterator[Value]:
    if field.shares and field.shares[0].row is not None:
        return (builder.load(_place(builder, share, vertex)) for share in field.shares)
    type, found = field.member.type, dict[int, Value]()
    for share in field.shares:
        value = builder.load(_place(builder, share, vertex))
        value = builder.bitcast(value, value.type.with_scalar(type.element))
        found |= dict(enumerate(builder.components(value), share.component))
    return (found.get(at, zero(type.element)) for at in range(type.count))
