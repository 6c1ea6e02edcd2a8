"""Atomic arithmetic on floats as a loop that exchanges their bits. It compares bits too, so a NaN ends it.

atomicAdd(f, x)        do { old = seen; seen = compare_exchange(f, old, bits(float(old) + x)); }
                       while (seen != old);
"""

from collections.abc import Callable
from contextlib import nullcontext

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import ImageOp, Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import Stage
from shadercc.ir.types import BOOL, FLOAT, UINT
from shadercc.ir.values import Value, zero

_ARITHMETIC = {Op.ATOMIC_ADD: Op.ADD, Op.ATOMIC_MIN: Op.NAN_MIN, Op.ATOMIC_MAX: Op.NAN_MAX}


def float_atomics_as_loops(is_lacking: Callable[[Node], bool] = lambda _: True) -> Rules:
    """For floats of 32 bits that are not in images. Later rules of the same walk do not see the exchange."""

    def lower(builder: Builder, node: Node) -> Value | None:
        if node.type is not FLOAT or isinstance(node.args[0], ImageOp) or not is_lacking(node):
            return None
        seen = builder.local(UINT, "seen")
        builder.store(seen, zero(UINT))
        # A helper's exchange never takes effect, so its loop might never end.
        may_be_helper = builder.shader.stage is Stage.FRAGMENT
        with (
            builder.when(builder.negate(builder.emit(Op.IS_HELPER, BOOL))) if may_be_helper else nullcontext()
        ):
            _retry(builder, node, seen)
        return builder.bitcast(builder.load(seen), FLOAT)

    return dict.fromkeys(_ARITHMETIC, lower)


def _retry(builder: Builder, node: Node, seen: Value) -> None:
    place, operand = node.args
    with builder.loop() as loop:
        old = builder.load(seen)
        new = builder.bitcast(builder.op(_ARITHMETIC[node.op], builder.bitcast(old, FLOAT), operand), UINT)
        args = [builder.access(place), old, new]
        builder.store(seen, builder.keep(Node(UINT, Op.ATOMIC_COMPARE_EXCHANGE, args, node.origin)))
        with builder.when(builder.test(Op.EQ, builder.load(seen), old)):
            builder.exit(Op.BREAK, loop)
