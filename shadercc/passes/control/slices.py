"""Keeps only the code that some variables' final values depend on.

a = x; if (c) { b = y; } d = a;        for d:  a = x; d = a;

Order is ignored: if a variable is read by anything that stays, every store to it stays.
"""

from collections.abc import Collection, Iterable, Sequence

from shadercc.ir.effects import EffectsOf, Shared, State
from shadercc.ir.nodes import Block, Construct, Exit, Node, root, walk
from shadercc.ir.ops import Op
from shadercc.ir.types import Value


def keep_slice(blocks: Sequence[Block], results: Iterable[State], given: Collection[State] = ()) -> None:
    """Removes what `results` do not need, from blocks that have no returns.

    What is `given` is read, but needs no computing.
    """
    effects, wanted, live = EffectsOf(), set(results), set[Value]()
    nodes = [node for block in blocks for node in walk(block)]
    constructs = (each for each in nodes if isinstance(each, Construct))
    parents = {node: each for each in constructs for block in each.blocks for node in block}
    waiting = nodes[::-1]
    while True:
        rest = []
        for node in waiting:
            own = effects.of(node)
            if (
                node in live
                or not wanted.isdisjoint(own.writes)
                or (isinstance(node, Exit) and node.target in live)
            ):
                live.update([node, *node.args, parents.get(node, node)])
                if not _reads_constants(node):
                    wanted.update(
                        each for each in own.reads if each not in given and each is not Shared.INVOCATIONS
                    )
            else:
                rest.append(node)
        if len(rest) == len(waiting):
            break
        waiting = rest
    for block in [
        *blocks,
        *(inner for each in nodes if isinstance(each, Construct) for inner in each.blocks),
    ]:
        block[:] = filter(live.__contains__, block)


def _reads_constants(node: Node) -> bool:
    return node.op in (Op.LOAD, Op.READ) and "readonly" in root(node.args[0]).qualifiers
