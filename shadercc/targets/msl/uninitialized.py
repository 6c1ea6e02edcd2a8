"""Clears uninitialised local variables. In C++, reading one that is partly written is undefined behaviour.

float4 v; v.x = 1;        float4 v = {}; v.x = 1;
"""

from shadercc.ir.nodes import Declare
from shadercc.ir.shader import Shader
from shadercc.ir.statements import walk_statements
from shadercc.ir.values import zero
from shadercc.passes.memory.long_zeros import has_long_zeros
from shadercc.passes.runner import TakesStatements


@TakesStatements
def zero_locals(shader: Shader) -> None:
    for function in shader.functions:
        for node in walk_statements(function.body):
            if isinstance(node, Declare) and len(node.args) == 1:
                node.is_zeroed = not has_long_zeros(zero(node.args[0].type))
