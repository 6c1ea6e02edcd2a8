"""Atomics on memory of the other signedness. Most need only casts; minimum and maximum need a loop.

atomicMin(/* signed */ u, x)        do { old = seen; seen = atomicCompSwap(u, old, uint(min(int(old), x))); }
                                    while (seen != old);
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, unsupported
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import VOID
from shadercc.ir.values import Value, zero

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
    seen = builder.local(stored, "seen")
    builder.store(seen, zero(stored))
    with builder.loop() as loop:
        old = builder.load(seen)
        new = builder.bitcast(
            builder.op(_COMPARING[node.op], builder.bitcast(old, node.type), *values), stored
        )
        builder.store(
            seen, builder.emit(Op.ATOMIC_COMPARE_EXCHANGE, stored, builder.copy_of(node).args[0], old, new)
        )
        with builder.when(builder.test(Op.EQ, builder.load(seen), old)):
            builder.exit(Op.BREAK, loop)
    return builder.bitcast(builder.load(seen), node.type)


ATOMIC_TYPES: Rules = dict.fromkeys(ATOMICS, _match_memory)
