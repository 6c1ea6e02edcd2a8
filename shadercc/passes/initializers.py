"""Runs the initialisers that a declaration cannot hold, at the start of the entry point.

    out vec4 color = vec4(1.0);        out vec4 color; void main() { color = vec4(1.0); ...

Workgroup memory is cleared by one invocation, while the others wait.
"""

from collections.abc import Callable

from shadercc.ir.nodes import Barrier
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import at_start
from shadercc.ir.shader import Shader
from shadercc.ir.types import UINT, VOID
from shadercc.ir.values import Constant, Storage
from shadercc.passes.long_zeros import has_long_zeros


def run_initializers(
    shader: Shader, can_declare: Callable[[Constant], bool] = lambda value: not has_long_zeros(value)
) -> None:
    initialised = {variable: variable.initializer for variable in shader.globals if variable.initializer}
    shared = {each: value for each, value in initialised.items() if each.storage is Storage.WORKGROUP}
    with at_start(shader) as builder:
        for variable, value in initialised.items():
            if variable.storage is Storage.PRIVATE and isinstance(value, Constant) and can_declare(value):
                continue
            variable.initializer = None
            if variable not in shared:
                builder.store(variable, value)
        if shared:
            invocation = builder.load(shader.builtin_input("LocalInvocationIndex", UINT))
            with builder.when(builder.test(Op.EQ, invocation, 0)):
                for variable, value in shared.items():
                    builder.store(variable, value)
            scope = "workgroup"
            builder.add(
                Barrier(VOID, Op.BARRIER, [], waits_for=scope, visible_to=scope, memories=frozenset({scope}))
            )
