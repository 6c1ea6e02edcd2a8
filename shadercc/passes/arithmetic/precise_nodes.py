"""Finds `precise` arithmetic, for targets that can turn off fusing only for a whole file, or not at all."""

from shadercc.ir.shader import Shader
from shadercc.ir.statements import walk_with_expressions
from shadercc.passes.runner import TakesStatements


@TakesStatements
def note_precise_nodes(shader: Shader, warning: str) -> None:
    """Gives the warning, unless it is empty, at the first precise node."""
    nodes = (node for block in shader.blocks() for node in walk_with_expressions(block))
    if first := next((node for node in nodes if node.precise), None):
        shader.has_precise_nodes = True
        if warning:
            shader.warn(first.origin, warning)
