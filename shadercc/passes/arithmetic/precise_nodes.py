"""Finds `precise` arithmetic, for targets that can turn off fusing only for a whole file."""

from shadercc.ir.shader import Shader
from shadercc.ir.statements import walk_with_expressions
from shadercc.passes.runner import TakesStatements


@TakesStatements
def note_precise_nodes(shader: Shader) -> None:
    if shader.may_be_precise:
        nodes = (node for block in shader.blocks() for node in walk_with_expressions(block))
        shader.has_precise_nodes |= any(node.precise for node in nodes)
