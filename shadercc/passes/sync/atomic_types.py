"""Atomics on memory of the other signedness. Most need only casts; minimum and maximum need a loop.

atomicAdd(/* signed */ u, x)        int(atomicAdd(u, uint(x)))
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, unsupported
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import VOID, Value
from shadercc.passes.sync.exchange_loops import exchange_in_place, exchange_loop

_COMPARING = {Op.ATOMIC_MIN: Op.MIN, Op.ATOMIC_MAX: Op.MAX}


def _match_memory(builder: Builder, node: Node) -> Value | None:
    place, *values = node.args
    stored = place.type
    if all(each.type is stored for each in values) and node.type in (stored, VOID):
        return None
    if node.op not in _COMPARING:
        values = [builder.bitcast(value, stored) for value in values]
        result = builder.emit(
            node.op, VOID if node.type is VOID else stored, builder.copy_of(node).args[0], *values
        )
        return result if node.type is VOID else builder.bitcast(result, node.type)
    if not stored.is_integer:
        raise unsupported(node.origin, f"an integer atomic cannot work on {stored}")
    return exchange_loop(builder, node, _COMPARING[node.op], stored, exchange_in_place(builder, node))


ATOMIC_TYPES: Rules = dict.fromkeys(ATOMICS, _match_memory)
