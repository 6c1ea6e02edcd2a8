"""One walk that replaces nodes by rule. Most passes are a table of such rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Block, Construct, Node
from shadercc.ir.ops import PLACES, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID, Value

# A rule builds what replaces a node and returns its value, or returns None to keep the node. What it
# builds meets the rules in turn, so each rule takes one step; `Builder.keep` passes them by.
Rule = Callable[[Builder, Node], Value | None]
Rules = Mapping[Op, Rule]

NOTHING = Value(VOID)  # what replaces a node that has no value


def rewrite(shader: Shader, *tables: Rules, users_of: Iterable[Value] | None = None) -> None:
    """Applies the rules to every node. Where several tables have one for it, the first that applies wins.

    With `users_of`, rules see only the nodes that use one of those, a place in one, or a replaced value.
    """
    if not all(map(shader.ops.isdisjoint, tables)):
        rewriter = _Rewriter(shader, tables)
        rewriter.followed = None if users_of is None else set(users_of)
        for block in shader.blocks():
            rewriter.rewrite(block)
            rewriter.forget_replacements()


def rewrite_block(shader: Shader, block: Block, *tables: Rules) -> None:
    _Rewriter(shader, tables).rewrite(block)


@contextmanager
def at_start(shader: Shader) -> Iterator[Builder]:
    """Yields a builder for code that runs before the rest of the entry point."""
    builder = Builder(shader, [], shader.entry.origin)
    yield builder
    shader.entry.body[:0] = builder.block


def at_end(shader: Shader, finish: Callable[[Builder], object]) -> None:
    """Inserts what `finish` builds before each return from the entry point."""

    def before_return(builder: Builder, node: Node) -> Value:
        finish(builder)
        return builder.keep(node)

    rewrite_block(shader, shader.entry.body, {Op.RETURN: before_return})


class _Rewriter(Builder):
    def __init__(self, shader: Shader, tables: Sequence[Rules]) -> None:
        super().__init__(shader, [])
        shader.require_ssa("rewrite")
        self._tables = tables
        self._ops: set[Op] = set().union(*tables)
        self._replaced: dict[Value, Value] = {}
        self.followed: set[Value] | None = None

    def rewrite(self, block: Block) -> None:
        nodes, replaced, ops, followed = block[:], self._replaced, self._ops, self.followed
        block.clear()
        self.block = block
        is_untouched = (replaced.keys() if followed is None else followed).isdisjoint
        for node in nodes:
            if not (replaced or followed) or is_untouched(node.args):
                is_seen = followed is None and node.op in ops
            else:
                node.args, is_seen = [replaced.get(arg, arg) for arg in node.args], node.op in ops
            if type(node) is not Node and isinstance(node, Construct):
                for inner in node.blocks:
                    self.rewrite(inner)
                self.block = block
            if not is_seen:
                block.append(node)
                continue
            self.origin, start = node.origin, len(block)
            result = self.add(node)
            if followed is not None and (result is not node or node.op in PLACES):
                followed.add(node)
            if result is not node:
                replaced[node] = result
                if isinstance(result, Node) and result in block[start:]:
                    result.name, result.precise, result.relaxed = node.name, node.precise, node.relaxed

    def forget_replacements(self) -> None:
        """No function uses another's values, and operands need no look while nothing is replaced."""
        self._replaced.clear()

    def add(self, node: Node) -> Value:
        op = node.op
        if op in self._ops:
            for table in self._tables:
                if op in table and (result := table[op](self, node)) is not None:
                    return result
        return self.keep(node)
