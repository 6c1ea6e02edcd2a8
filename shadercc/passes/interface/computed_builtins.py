"""Built-ins that a target lacks become the invocation's own variables.

in uvec4 gl_SubgroupLtMask;        uvec4 mask; void main() { mask = lanes_below(lane); ...
"""

from collections.abc import Callable, Mapping

from shadercc.ir.builder import Builder
from shadercc.ir.rewrite import at_start
from shadercc.ir.shader import Shader
from shadercc.ir.types import Value
from shadercc.ir.values import Storage


def compute_builtins(shader: Shader, computes: Mapping[str, Callable[[Builder], Value]]) -> None:
    """Computes built-ins at the start.

    What a later call computes is ready before what an earlier one does.
    """
    with at_start(shader) as builder:
        for variable in shader.variables(Storage.INPUT):
            if compute := computes.get(variable.varying.builtin):
                builder.origin = variable.origin
                builder.store(variable, builder.bitcast(compute(builder), variable.type))
                variable.make_private()
