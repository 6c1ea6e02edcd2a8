"""Runs the initialisers that a declaration cannot hold, at the start of the entry point.

    out vec4 color = vec4(1.0);        out vec4 color; void main() { color = vec4(1.0); ...

Workgroup memory is cleared by one invocation, while the others wait.
"""

from collections.abc import Callable

from shadercc.ir.nodes import Barrier, unsupported
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import at_start
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import UINT, VOID, Value
from shadercc.ir.values import Constant, Storage, Variable
from shadercc.passes.memory.long_zeros import has_long_zeros


def run_initializers(
    shader: Shader, can_declare: Callable[[Constant], bool] = lambda value: not has_long_zeros(value)
) -> None:
    initialised = {variable: variable.initializer for variable in shader.globals if variable.initializer}
    shared = {each: value for each, value in initialised.items() if _is_shared(each)}
    is_patch = shader.stage is Stage.TESSELLATION_CONTROL
    with at_start(shader) as builder:

        def invocation() -> Value:
            return builder.load(
                shader.builtin_input("InvocationId" if is_patch else "LocalInvocationIndex", UINT)
            )

        for variable, value in initialised.items():
            if variable.storage is Storage.PRIVATE and isinstance(value, Constant) and can_declare(value):
                continue
            variable.initializer = None
            if variable.varying.arrayed and is_patch:
                own = builder.extract(value, invocation())
                builder.store(builder.access(variable, invocation()), own)
            elif variable.varying.arrayed:
                raise unsupported(variable.origin, "an initialiser of a mesh's output is not translated")
            elif variable not in shared:
                builder.store(variable, value)
        if shared:
            with builder.when(builder.test(Op.EQ, invocation(), 0)):
                for variable, value in shared.items():
                    builder.store(variable, value)
        if shared or (is_patch and any(each.varying.arrayed for each in initialised)):
            scope = "workgroup"
            builder.add(
                Barrier(VOID, Op.BARRIER, [], waits_for=scope, visible_to=scope, memories=frozenset({scope}))
            )


def _is_shared(variable: Variable) -> bool:
    return variable.storage in (Storage.WORKGROUP, Storage.TASK_PAYLOAD) or variable.varying.patch
