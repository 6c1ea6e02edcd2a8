"""Passes a value through a variable where it is used after the construct that computed it."""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Block, Construct, Node
from shadercc.ir.shader import Shader
from shadercc.ir.types import Value
from shadercc.ir.values import Variable


def hoist_escaping_values(shader: Shader, body: Block) -> None:
    escaping: dict[Value, Variable] = {}
    _find_escaping(body, set(), escaping)
    if escaping:
        _hoist(Builder(shader, body), body, escaping)


def _find_escaping(block: Block, in_scope: set[Node], escaping: dict[Value, Variable]) -> None:
    for node in block:
        for arg in node.args:
            if isinstance(arg, Node) and arg not in in_scope and arg not in escaping:
                escaping[arg] = Variable(arg.type, origin=arg.origin, name=arg.name, relaxed=arg.relaxed)
                arg.name = ""
        if isinstance(node, Construct):
            for inner in node.blocks:
                _find_escaping(inner, in_scope, escaping)
        in_scope.add(node)
    in_scope.difference_update(block)


def _hoist(builder: Builder, block: Block, escaping: dict[Value, Variable]) -> None:
    nodes = block[:]
    block.clear()
    for node in nodes:
        for inner in node.blocks if isinstance(node, Construct) else ():
            _hoist(builder, inner, escaping)
        builder.block, builder.origin = block, node.origin
        node.args = [builder.load(escaping[arg]) if arg in escaping else arg for arg in node.args]
        block.append(node)
        if node in escaping:
            builder.store(escaping[node], node)
