"""Guards an index or a divisor that FXC finds invalid in some loop iteration, though a branch may skip it.

    for (i = 0; i < 3; i++) { if (i + 1 < n) { x = a[i + 1]; } }        a[min(uint(i + 1), 2u)]

FXC would reject the shader (X3504, X4010). Where the branch is taken, SPIR-V leaves the result undefined.
"""

from functools import cache

from shadercc.ir.builder import Builder, part_type
from shadercc.ir.nodes import Node, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import Array
from shadercc.ir.values import Constant, Storage, constant
from shadercc.passes.control.counted_loops import CountedLoops


def guard_indices_and_divisors(shader: Shader) -> None:
    counts, nodes = cache(lambda: CountedLoops(shader)), list(shader.nodes())
    limits: dict[Node, dict[int, int]] = {}  # the highest valid index, by operand position
    for node in (each for each in nodes if each.op is Op.ACCESS or each.op is Op.EXTRACT):
        if node.op is Op.ACCESS and root(node).storage is Storage.STORAGE_BUFFER:
            continue
        type = node.args[0].type
        for at, index in enumerate(node.args[1:], 1):
            has_unknown_length = isinstance(type, Array) and (type.specialised or not type.count)
            is_checked = not has_unknown_length and not isinstance(index, Constant)
            if is_checked and any(each.bits >= type.count for each in counts().samples(index)):
                limits.setdefault(node, {})[at] = type.count - 1
            type = part_type(type, index)
    divisions = (each for each in nodes if each.op in (Op.DIV, Op.REM, Op.MOD) and each.type.is_integer)
    by_zero = {each for each in divisions if any(map(_has_zero, counts().samples(each.args[1])))}

    def clamp(builder: Builder, node: Node) -> None:
        for at, last in limits.pop(node, {}).items():
            node.args[at] = builder.op(Op.MIN, builder.unsigned(node.args[at]), last)

    def avoid_zero(builder: Builder, node: Node) -> None:
        if node in by_zero:
            divisor = node.args[1]
            node.args[1] = builder.select(builder.test(Op.EQ, divisor, 0), constant(divisor.type, 1), divisor)

    if limits or by_zero:
        rules = dict.fromkeys((Op.ACCESS, Op.EXTRACT), clamp)
        rewrite(shader, rules, dict.fromkeys((Op.DIV, Op.REM, Op.MOD), avoid_zero))


def _has_zero(value: Constant) -> bool:
    return any(each.is_zero for each in value.components())
