"""An atomic operation that a target lacks, as a loop that tries until no other invocation came between.

do { old = seen; seen = compare_exchange(place, old, update(old)); } while (seen != old);
"""

from collections.abc import Callable
from contextlib import nullcontext

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.shader import Stage
from shadercc.ir.types import BOOL, Kind, Type, Value
from shadercc.ir.values import zero


def exchange_loop(
    builder: Builder, node: Node, op: Op, bits: Type, exchange: Callable[[Value, Value], Value]
) -> Value:
    """Applies `op` as the atomic `node` would. It compares integers, of type `bits`, so a NaN ends it."""
    seen = builder.local(bits, "seen")
    builder.store(seen, zero(bits))
    # A helper's exchange never takes effect, so its sum might never settle. Integers come here only
    # for a minimum or maximum, which settles whatever the helper reads back.
    skips_helpers = builder.shader.stage is Stage.FRAGMENT and node.type.kind is Kind.FLOAT
    guard = builder.when(builder.negate(builder.emit(Op.IS_HELPER, BOOL))) if skips_helpers else nullcontext()
    with guard, builder.loop() as loop:
        old = builder.load(seen)
        new = builder.bitcast(builder.op(op, builder.bitcast(old, node.type), node.args[1]), bits)
        builder.store(seen, exchange(old, new))
        with builder.when(builder.test(Op.EQ, builder.load(seen), old)):
            builder.exit(Op.BREAK, loop)
    return builder.bitcast(builder.load(seen), node.type)


def exchange_in_place(builder: Builder, node: Node) -> Callable[[Value, Value], Value]:
    """Makes a function that builds a compare-exchange, with the type that the memory has."""

    def exchange(old: Value, new: Value) -> Value:
        stored = node.args[0].type
        operands = [builder.bitcast(each, stored) for each in (old, new)]
        found = builder.emit(Op.ATOMIC_COMPARE_EXCHANGE, stored, builder.copy_of(node).args[0], *operands)
        return builder.bitcast(found, old.type)

    return exchange
