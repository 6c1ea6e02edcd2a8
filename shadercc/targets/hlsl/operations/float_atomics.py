"""Lowers atomic arithmetic on floats to loops that compare and exchange their bits."""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import Stage
from shadercc.ir.types import FLOAT, UINT, Kind, Value
from shadercc.passes.sync.exchange_loops import exchange_in_place, exchange_loop
from shadercc.targets.hlsl.model import ShaderModel

_ARITHMETIC = {Op.ATOMIC_ADD: Op.ADD, Op.ATOMIC_MIN: Op.MIN, Op.ATOMIC_MAX: Op.MAX}


def float_atomic_rules(model: ShaderModel) -> Rules:
    def lower(builder: Builder, node: Node) -> Value | None:
        if node.type.kind is not Kind.FLOAT:
            return None
        if node.type is not FLOAT:
            raise model.refuse(node.origin, f"atomics on {node.type}")
        if builder.shader.stage is Stage.FRAGMENT:  # the loop tests for helper invocations
            model.require(66, "atomic arithmetic on floats in a fragment shader", node.origin)
        return exchange_loop(builder, node, _ARITHMETIC[node.op], UINT, exchange_in_place(builder, node))

    return dict.fromkeys(_ARITHMETIC, lower)
