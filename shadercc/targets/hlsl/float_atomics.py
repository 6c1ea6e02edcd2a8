"""Atomic arithmetic on floats, as loops that compare and exchange their bits.

atomicAdd(f, x)
do { old = seen; seen = exchange_if(f, old, bits(float(old) + x)); } while (seen != old);
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import Stage
from shadercc.ir.types import BOOL, FLOAT, UINT, Kind
from shadercc.ir.values import Value, zero
from shadercc.targets.hlsl.model import Model

_ARITHMETIC = {Op.ATOMIC_ADD: Op.ADD, Op.ATOMIC_MIN: Op.MIN, Op.ATOMIC_MAX: Op.MAX}


def float_atomic_rules(model: Model) -> Rules:
    def lower(builder: Builder, node: Node) -> Value | None:
        if node.type.kind is not Kind.FLOAT:
            return None
        if node.type is not FLOAT:
            raise model.refuse(node.origin, f"atomics on {node.type}")
        stored, seen = node.args[0].type, builder.local(UINT, "seen")
        builder.store(seen, zero(UINT))
        with builder.loop() as loop:
            if builder.shader.stage is Stage.FRAGMENT:  # a helper's exchange might never succeed
                model.require(66, "atomic arithmetic on floats in a fragment shader", node.origin)
                with builder.when(builder.emit(Op.IS_HELPER, BOOL)):
                    builder.exit(Op.BREAK, loop)
            old = builder.load(seen)
            new = builder.op(_ARITHMETIC[node.op], builder.bitcast(old, FLOAT), node.args[1])
            operands = [builder.bitcast(each, stored) for each in (old, new)]
            found = builder.emit(Op.ATOMIC_COMPARE_EXCHANGE, stored, builder.copy_of(node).args[0], *operands)
            builder.store(seen, builder.bitcast(found, UINT))
            with builder.when(builder.test(Op.EQ, builder.load(seen), old)):
                builder.exit(Op.BREAK, loop)
        return builder.bitcast(builder.load(seen), FLOAT)

    return dict.fromkeys(_ARITHMETIC, lower)
