"""A condition that is never true, though neither compiler can tell. Code under it satisfies their checks."""

from shadercc.ir.builder import Builder
from shadercc.ir.ops import Op
from shadercc.ir.shader import WORKGROUP_STAGES
from shadercc.ir.types import UINT, Value, vector


def varying_number(builder: Builder) -> Value:
    """It adds a built-in, so it has to come before the entry point is made."""
    shader = builder.shader
    if shader.stage in WORKGROUP_STAGES:
        variable = shader.builtin_input("GlobalInvocationId", vector(UINT, 3))
    else:
        variable = shader.builtin_input("PrimitiveId", UINT)
    return builder.unsigned(builder.extract(builder.load(variable), 0))


def never(builder: Builder) -> Value:
    """No square is 2, even where it wraps."""
    return builder.helper(
        "never_true", lambda x: builder.test(Op.EQ, builder.op(Op.MUL, x, x), 2), varying_number(builder)
    )
