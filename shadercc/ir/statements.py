"""Reads and builds code in the statement form, where an expression is part of the statement that uses it."""

from collections.abc import Iterator

from shadercc.ir.builder import opposite
from shadercc.ir.nodes import Block, Construct, Exit, Loop, Node
from shadercc.ir.ops import Op
from shadercc.ir.types import Value
from shadercc.ir.values import Variable


def walk_statements(block: Block) -> list[Node]:
    """Lists every statement in the order of the text, and none of the expressions inside them."""
    found: list[Node] = []
    _add_statements(block, found)
    return found


def _add_statements(block: Block, found: list[Node]) -> None:
    for statement in block:
        found.append(statement)
        if isinstance(statement, Construct):
            if isinstance(statement, Loop) and statement.start:
                found.append(statement.start)
            for inner in statement.blocks:
                _add_statements(inner, found)


def walk_with_expressions(block: Block) -> Iterator[Node]:
    """Yields every statement, each followed by the expressions inside it, outermost and leftmost first."""
    for statement in walk_statements(block):
        waiting = [statement]
        while waiting:
            yield (node := waiting.pop())
            for arg in reversed(node.args):
                if isinstance(arg, Node) and arg.inline:
                    waiting.append(arg)


def mentions(statement: Node) -> list[Value]:
    """Lists the operands of a statement, and those of the expressions inside it."""
    found: list[Value] = []
    waiting = [statement]
    while waiting:
        args = waiting.pop().args
        found += args
        for arg in args:
            if isinstance(arg, Node) and arg.inline:
                waiting.append(arg)
    return found


def variables_in(statement: Node) -> list[Variable]:
    """Lists the variables among a statement's `mentions`."""
    found, waiting = [], [statement]
    while waiting:
        for arg in waiting.pop().args:
            if isinstance(arg, Node):
                if arg.inline:
                    waiting.append(arg)
            elif isinstance(arg, Variable):
                found.append(arg)
    return found


def negated(condition: Value) -> Value:
    """Makes the expression that is true where a condition is false."""
    if isinstance(condition, Node) and condition.inline:
        if condition.op is Op.NOT:
            return condition.args[0]
        if op := opposite(condition):
            inverse = condition.with_args(condition.args)
            inverse.op = op
            return inverse
    return Node(condition.type, Op.NOT, [condition], inline=True)


def is_exit_test(statement: Node, loop: Loop) -> bool:
    """Returns whether a statement is `if (condition) break;` for this loop."""
    if not isinstance(statement, Construct) or statement.op is not Op.IF:
        return False
    then, otherwise = statement.blocks
    if otherwise or len(then) != 1:
        return False
    return isinstance(then[0], Exit) and then[0].op is Op.BREAK and then[0].target is loop
