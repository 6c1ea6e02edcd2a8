"""Passes a stage's inputs and outputs in structs, through a new entry point that calls the old one.

    in vec2 uv; out vec4 color; void main() { ... }
    Output main(Input input) { uv = input.uv; body(); Output output; output.color = color; return output; }

The variables stay, as the invocation's own. Each member of a struct holds components of one or more of them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Function
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID, Array, Member, Struct
from shadercc.ir.values import Parameter, Value, Variable, zero


class Share(NamedTuple):
    """A variable's part in a member: the whole of a scalar or vector, or one element of an array."""

    variable: Variable
    component: int = 0  # the member's first that it takes
    element: int = 0


class Field(NamedTuple):
    member: Member
    shares: Sequence[Share] = ()


def wrap_entry_point(shader: Shader, inputs: Sequence[Field], outputs: Sequence[Field]) -> None:
    body, entry = shader.entry, Function(shader.entry.name, origin=shader.entry.origin)
    builder, body.name = Builder(shader, entry.body, body.origin), f"{shader.stage}_main"
    given = Parameter(Struct("StageInput", tuple(field.member for field in inputs)), name="stage_input")
    entry.parameters += [given] * bool(inputs)
    for at, field in enumerate(inputs):
        for share in field.shares:
            type = (
                share.variable.type.element if isinstance(share.variable.type, Array) else share.variable.type
            )
            value = builder.swizzle(
                builder.extract(given, at), range(share.component, share.component + type.count)
            )
            value = builder.bitcast(value, type)
            builder.store(_place(builder, share), value)
    builder.call(body, [])
    entry.result = Struct("StageOutput", tuple(field.member for field in outputs)) if outputs else VOID
    result = builder.local(entry.result, "stage_output")
    for at, field in enumerate(outputs):
        value = builder.vector(list(_components(builder, field)))
        builder.store(builder.access(result, at), value)
    builder.emit(Op.RETURN, VOID, *([builder.load(result)] if outputs else []))
    shader.functions.append(entry)
    shader.entry = entry


def _place(builder: Builder, share: Share) -> Value:
    return builder.access(share.variable, *[share.element] * isinstance(share.variable.type, Array))


def _components(builder: Builder, field: Field) -> Iterator[Value]:
    type, found = field.member.type, dict[int, Value]()
    for share in field.shares:
        value = builder.load(_place(builder, share))
        value = builder.bitcast(value, value.type.with_scalar(type.scalar))
        found |= dict(enumerate(builder.components(value), share.component))
    return (found.get(at, zero(type.scalar)) for at in range(type.count))
