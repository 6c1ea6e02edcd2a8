"""One walk that replaces nodes by rule. Most passes are a table of such rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Block, Construct, Node
from shadercc.ir.ops import CONSTRUCTS, PLACES, Op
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
        rewriter = _Rewriter(shader, tables, users_of)
        for block in shader.blocks():
            rewriter.rewrite(block)
            rewriter.forget_replacements()


def rewrite_block(
    shader: Shader, block: Block, *tables: Rules, users_of: Iterable[Value] | None = None
) -> None:
    _Rewriter(shader, tables, users_of).rewrite(block)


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
    def __init__(self, shader: Shader, tables: Sequence[Rules], users_of: Iterable[Value] | None) -> None:
        super().__init__(shader, [])
        shader.require_ssa("rewrite")
        self._tables = tables
        self._ops: set[Op] = set().union(*tables)
        self._rules: dict[Op, list[Rule]] = {}
        self._is_following = users_of is not None
        # A node needs a look only if it has one of these operations, or uses one of these values.
        self._stops = CONSTRUCTS if self._is_following else CONSTRUCTS | self._ops
        self._watched = set(users_of or ())
        self._replaced: dict[Value, Value] = {}

    def rewrite(self, block: Block) -> None:
        nodes, stops, watched = block.copy(), self._stops, self._watched
        block.clear()
        self.block = block
        for node in nodes:
            if watched and not watched.isdisjoint(node.args):
                if self._replaced:
                    node.args = list(map(self._replaced.get, node.args, node.args))
                self._visit(node, node.op in self._ops)
            elif node.op in stops:
                self._visit(node, node.op in self._ops and not self._is_following)
            else:
                block.append(node)

    def _visit(self, node: Node, meets_rules: bool) -> None:
        block = self.block
        if isinstance(node, Construct):
            for inner in node.blocks:
                self.rewrite(inner)
            self.block = block
        if self._is_following and node.op in PLACES:
            self._watched.add(node)
        if not meets_rules:
            block.append(node)
            return
        self.origin, start = node.origin, len(block)
        result = self.add(node)
        if result is not node:
            self._watched.add(node)
            self._replaced[node] = result
            if isinstance(result, Node) and result in block[start:]:
                result.name, result.precise, result.relaxed = node.name, node.precise, node.relaxed

    def forget_replacements(self) -> None:
        """No function uses another's values, and operands need no look while nothing is replaced."""
        self._watched.difference_update(self._replaced)
        self._replaced.clear()

    def add(self, node: Node) -> Value:
        op = node.op
        if op in self._ops:
            for rule in self._rules.get(op) or self._find_rules(op):
                if (result := rule(self, node)) is not None:
                    return result
        return self.keep(node)

    def _find_rules(self, op: Op) -> list[Rule]:
        rules = self._rules[op] = [table[op] for table in self._tables if op in table]
        return rules
