"""Computes signed integers as unsigned ones, for compilers that assume that they never overflow.

a * b        int(uint(a) * uint(b))
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import Kind, Value


def _as_unsigned(builder: Builder, node: Node) -> Value | None:
    if node.type.kind is not Kind.SINT or node in builder.shader.bounded_steps:
        return None
    return builder.bitcast(
        builder.op(node.op, *(builder.as_kind(arg, Kind.UINT) for arg in node.args)), node.type
    )


WRAP_SIGNED: Rules = dict.fromkeys((Op.ADD, Op.SUB, Op.MUL, Op.NEG), _as_unsigned)
