"""Walks a block together with the functions that it calls."""

from collections.abc import Iterator

from shadercc.ir.nodes import Block, Call, Function, Node, walk


def walk_through_calls(block: Block) -> Iterator[Node]:
    """Yields the nodes in order. A function's nodes come once, just before its first call."""
    seen: set[Function] = set()

    def visit(block: Block) -> Iterator[Node]:
        for node in walk(block):
            if isinstance(node, Call) and node.function not in seen:
                seen.add(node.function)
                yield from visit(node.function.body)
            yield node

    return visit(block)
