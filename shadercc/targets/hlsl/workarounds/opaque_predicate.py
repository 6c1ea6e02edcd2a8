"""An opaque predicate: a condition that is never true, though neither compiler can prove it.

Dead code under it satisfies their checks.
"""

from shadercc.ir.builder import Builder
from shadercc.ir.ops import Op
from shadercc.ir.shader import WORKGROUP_STAGES
from shadercc.ir.types import UINT, Value, vector


def non_uniform_number(builder: Builder) -> Value:
    """Returns a number that differs between invocations.

    It adds a built-in, so it must be called before the entry point is made.
    """
    shader = builder.shader
    if shader.stage in WORKGROUP_STAGES:
        variable = shader.builtin_input("GlobalInvocationId", vector(UINT, 3))
    else:
        variable = shader.builtin_input("PrimitiveId", UINT)
    return builder.unsigned(builder.extract(builder.load(variable), 0))


def never_true(builder: Builder) -> Value:
    """Builds the test `x * x == 2`. No square is 2, even if it wraps."""
    return builder.helper(
        "never_true", lambda x: builder.test(Op.EQ, builder.op(Op.MUL, x, x), 2), non_uniform_number(builder)
    )
