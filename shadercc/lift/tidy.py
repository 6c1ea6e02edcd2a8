"""Finishes a lifted function: flattens branches, brings values into scope, and removes temporaries."""

from collections import Counter
from functools import reduce

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Block, Construct, Function, Node, indices, is_place, root
from shadercc.ir.ops import TERMINATORS, Op
from shadercc.ir.rewrite import NOTHING, rewrite_block
from shadercc.ir.scopes import hoist_escaping_values
from shadercc.ir.shader import Shader
from shadercc.ir.types import Value
from shadercc.ir.values import Parameter, Storage, Variable

# What front ends call the variables that hold an argument, or an array to be indexed.
_COMPILER_NAMES = ("", "param", "indexable")


def tidy(shader: Shader, function: Function, unwritten: list[Variable]) -> None:
    """Tidies a function. `unwritten` are reference parameters that may as well be passed by value."""
    if any(isinstance(node, Construct) for node in function.body):
        _flatten(Builder(shader, function.body), function.body)
        hoist_escaping_values(shader, function.body)
    contents: dict[Variable, Value] = {}
    for variable in unwritten:
        contents[variable] = Parameter(variable.type, name=variable.name, relaxed=variable.relaxed)
        function.parameters[function.parameters.index(variable)] = contents[variable]
    _forward(shader, function.body, _written_once(function.body), contents)


def _flatten(builder: Builder, block: Block) -> None:
    """`if (c) { rest } else { break; }` becomes `if (!c) { break; } rest`, and no `then` is empty."""
    waiting = block[::-1]
    block.clear()
    while waiting:
        node = waiting.pop()
        if isinstance(node, Construct) and node.op is Op.IF:
            then, otherwise = node.blocks
            if otherwise and (not then or (_only_exits(otherwise) and not _only_exits(then))):
                builder.block, builder.origin = block, node.origin
                node.args = [builder.negate(node.args[0])]
                node.blocks = then, otherwise = [otherwise, then]
            if _only_exits(then):
                waiting += reversed(otherwise)
                otherwise.clear()
        if isinstance(node, Construct):
            for inner in node.blocks:
                _flatten(builder, inner)
        block.append(node)
        if node.op in TERMINATORS:
            break


def _only_exits(block: Block) -> bool:
    return len(block) == 1 and block[0].op in TERMINATORS


def _written_once(body: Block) -> set[Variable]:
    """Finds unnamed variables with one store, which is in scope at every other use, each of them a load."""
    stores: Counter[Value] = Counter()
    excluded: set[Value] = set()

    def visit(block: Block, stored: set[Value]) -> None:
        here = []
        for node in block:
            if node.op is Op.STORE and isinstance(node.args[0], Variable):
                here.append(node.args[0])
                stored.add(node.args[0])
            elif node.op is Op.LOAD:
                if root(node.args[0]) not in stored:
                    excluded.add(root(node.args[0]))
            elif isinstance(node, Construct):
                for inner in node.blocks:
                    visit(inner, stored)
            elif node.op is not Op.ACCESS:
                excluded.update(root(arg) for arg in node.args if is_place(arg))
        stores.update(here)
        stored.difference_update(here)

    visit(body, set())
    once = (each for each, count in stores.items() if count == 1 and each not in excluded)
    return {
        e
        for e in once
        if isinstance(e, Variable) and e.storage is Storage.LOCAL and e.name in _COMPILER_NAMES
    }


def _forward(
    shader: Shader, body: Block, temporaries: set[Variable], contents: dict[Variable, Value]
) -> None:
    def store(_: Builder, node: Node) -> Value | None:
        if root(node.args[0]) not in temporaries:
            return None
        contents[root(node.args[0])] = node.args[1]
        return NOTHING

    def load(builder: Builder, node: Node) -> Value | None:
        value = contents.get(root(node.args[0]))
        return value and reduce(builder.extract, indices(node.args[0]), value)

    if temporaries or contents:
        rewrite_block(shader, body, {Op.STORE: store, Op.LOAD: load})
