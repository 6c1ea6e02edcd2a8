"""Finishes a lifted function: flattens branches, brings values into scope, and removes temporaries."""

from functools import reduce

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Block, Construct, Function, Node, indices, is_place, root
from shadercc.ir.ops import ACCESS, CONSTRUCTS, LOAD, STORE, TERMINATORS, Op
from shadercc.ir.rewrite import NOTHING, rewrite_block
from shadercc.ir.scopes import hoist_escaping_values
from shadercc.ir.shader import Shader
from shadercc.ir.types import Value
from shadercc.ir.values import Parameter, Storage, Variable

# What front ends call the variables that hold an argument, or an array to be indexed.
_COMPILER_NAMES = ("", "param", "indexable")


def tidy(shader: Shader, function: Function) -> None:
    """Tidies a function. A reference parameter that it only loads from is passed by value instead."""
    if not CONSTRUCTS.isdisjoint([node.op for node in function.body]):
        _flatten(Builder(shader, function.body), function.body)
        hoist_escaping_values(shader, function.body)
    uses = _Uses()
    uses.add_block(function.body)
    contents: dict[Variable, Value] = {}
    for at, each in enumerate(function.parameters):
        if isinstance(each, Variable) and each not in uses.stores and each not in uses.escaping:
            function.parameters[at] = contents[each] = Parameter(
                each.type, name=each.name, relaxed=each.relaxed
            )
    _forward(shader, function.body, uses.temporaries(), contents)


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


class _Uses:
    """How a function uses its variables."""

    def __init__(self) -> None:
        self.stores: dict[Variable, int] = {}  # to the whole of each
        self.escaping: set[Variable] = set()  # used otherwise than by a load or such a store
        self._read_early: set[Variable] = set()  # loaded where no such store is in scope
        self._stored: set[Variable] = set()  # by a store that is in scope

    def add_block(self, block: Block) -> None:
        here = []
        for node in block:
            if node.op is LOAD:
                if (variable := root(node.args[0])) not in self._stored:
                    self._read_early.add(variable)
            elif node.op is STORE and isinstance(whole := node.args[0], Variable):
                here.append(whole)
                self._stored.add(whole)
                self.stores[whole] = self.stores.get(whole, 0) + 1
            elif isinstance(node, Construct):
                for inner in node.blocks:
                    self.add_block(inner)
            elif node.op is not ACCESS:
                for arg in node.args:
                    if is_place(arg):
                        self.escaping.add(root(arg))
        self._stored.difference_update(here)

    def temporaries(self) -> set[Variable]:
        """Finds the unnamed variables with one store, which is in scope at all of their loads."""
        once = [each for each, count in self.stores.items() if count == 1 and each.name in _COMPILER_NAMES]
        return {each for each in once if each.storage is Storage.LOCAL} - self.escaping - self._read_early


def _forward(
    shader: Shader, body: Block, temporaries: set[Variable], contents: dict[Variable, Value]
) -> None:
    def store(_: Builder, node: Node) -> Value | None:
        place, value = node.args
        if not isinstance(place, Variable) or place not in temporaries:
            return None
        contents[place] = value
        return NOTHING

    def load(builder: Builder, node: Node) -> Value | None:
        value = contents.get(root(node.args[0]))
        return value and reduce(builder.extract, indices(node.args[0]), value)

    if temporaries or contents:
        rewrite_block(shader, body, {Op.STORE: store, Op.LOAD: load}, users_of=[*temporaries, *contents])
