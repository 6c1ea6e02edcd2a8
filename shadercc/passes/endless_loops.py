"""Gives an exit to each loop that has none, for compilers that reject such a loop even where it is never run.

loop { ... }        loop { if (false) { break; } ... }
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Exit, Loop, terminates, walk
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import BOOL, VOID
from shadercc.ir.values import zero


def open_endless_loops(shader: Shader) -> None:
    """Expects every `break` to leave only the innermost construct."""
    for function in shader.functions if Op.LOOP in shader.ops else ():
        nodes = list(walk(function.body))
        left = {node.target for node in nodes if isinstance(node, Exit) and node.op is Op.BREAK}
        for loop in nodes:
            if (
                isinstance(loop, Loop)
                and loop not in left
                and all(each.op is not Op.RETURN for each in walk(loop.body))
            ):
                builder = Builder(shader, [], loop.origin)
                with builder.when(zero(BOOL)):
                    builder.exit(Op.BREAK, loop)
                loop.body[:0] = builder.block
        if not terminates(function.body):
            Builder(shader, function.body).emit(
                Op.RETURN, VOID, *[zero(function.result)] * (function.result is not VOID)
            )
