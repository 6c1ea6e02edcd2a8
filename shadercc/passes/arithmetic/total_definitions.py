"""Makes constants that derive from specialisation constants computable, whatever the host sets.

    N > 0 ? 64 / N : 0        N > 0 ? 64 / (N == 0 ? 1 : N) : 0

Each step is a constant of its own, so a compiler evaluates even the one that is not chosen.
"""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import Kind, Value
from shadercc.ir.values import Constant, constant


def make_definitions_total(shader: Shader, shifts_may_lose_bits: bool) -> None:
    rules = dict.fromkeys((Op.DIV, Op.REM, Op.MOD), _guard_divisor)
    rewrite_block(
        shader, shader.definitions, rules if shifts_may_lose_bits else {**rules, Op.SHL: _masked_shift}
    )


def _guard_divisor(b: Builder, node: Node) -> None:
    divisor = node.args[1]
    if not isinstance(divisor, Constant):
        node.args[1] = b.select(b.test(Op.EQ, divisor, 0), 1, divisor)


def _masked_shift(b: Builder, node: Node) -> Value:
    value, count = b.as_kind(node.args[0], Kind.UINT), node.args[1]
    count = count if isinstance(count, Constant) else b.op(Op.BIT_AND, count, value.type.width - 1)
    kept = b.op(Op.BIT_AND, value, b.op(Op.SHR, constant(value.type, -1), count))
    return b.bitcast(b.keep(Node(value.type, Op.SHL, [kept, count], node.origin)), node.type)
