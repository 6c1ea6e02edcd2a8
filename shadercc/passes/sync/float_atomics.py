"""Atomic arithmetic on floats as a loop that exchanges their bits.

atomicAdd(f, x)        do { old = seen; seen = compare_exchange(f, old, bits(float(old) + x)); }
                       while (seen != old);
"""

from collections.abc import Callable

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import FLOAT, UINT, Value
from shadercc.passes.sync.exchange_loops import exchange_loop

_ARITHMETIC = {Op.ATOMIC_ADD: Op.ADD, Op.ATOMIC_MIN: Op.NAN_MIN, Op.ATOMIC_MAX: Op.NAN_MAX}


def float_atomics_as_loops(is_lacking: Callable[[Node], bool] = lambda _: True) -> Rules:
    """Makes rules for floats of 32 bits that are not in images.

    Later rules of the same walk do not see the exchange.
    """

    def lower(builder: Builder, node: Node) -> Value | None:
        if node.type is not FLOAT or isinstance(node.args[0], ImageOp) or not is_lacking(node):
            return None

        def exchange(old: Value, new: Value) -> Value:
            args = [builder.access(node.args[0]), old, new]
            return builder.keep(Node(UINT, Op.ATOMIC_COMPARE_EXCHANGE, args, node.origin))

        return exchange_loop(builder, node, _ARITHMETIC[node.op], UINT, exchange)

    return dict.fromkeys(_ARITHMETIC, lower)
