"""Keeps WGSL's compiler from evaluating what it would reject, even in code that never runs.

    1.0 / 0.0        let t = 1.0; t / 0.0
    x << 32          let t = 32; x << t

It rejects results that overflow or are not finite, and some operands by themselves. An override counts as
a constant of any value, since the same check runs when the pipeline is made.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial

from shadercc.ir.builder import Builder, part_type
from shadercc.ir.fold import fold
from shadercc.ir.intrinsics import Effect
from shadercc.ir.nodes import IntrinsicCall, Node
from shadercc.ir.ops import COMPARISONS, Op
from shadercc.ir.rewrite import rewrite_block
from shadercc.ir.shader import Shader
from shadercc.ir.types import VOID, Value
from shadercc.ir.values import Constant, SpecConstant, Storage

_NEVER_FAIL = COMPARISONS | {
    *(Op.ACCESS, Op.LOAD, Op.CONSTRUCT, Op.EXTRACT, Op.SWIZZLE, Op.SELECT, Op.TRANSPOSE, Op.MIN, Op.MAX),
    *(Op.NOT, Op.AND, Op.OR, Op.ANY, Op.ALL, Op.BIT_NOT, Op.BIT_AND, Op.BIT_OR, Op.BIT_XOR),
}
# These are safe if their operands are integers, which wrap.
_SAFE_ON_OVERRIDES = (Op.ADD, Op.SUB, Op.MUL, Op.NEG, Op.CONVERT)


def is_finite(value: Constant) -> bool:
    return all(map(is_finite, value.parts)) if value.parts else not value.bits or math.isfinite(value.number)


def defer_constant_expressions(shader: Shader) -> None:
    constants: set[Value] = {
        each for each in shader.variables(Storage.PRIVATE) if "readonly" in each.qualifiers
    }

    def is_constant(value: Value) -> bool:
        return isinstance(value, Constant | SpecConstant) or value in constants

    def defer(builder: Builder, node: Node) -> Value | None:
        positions = list(_suspect_operands(node, is_constant))
        is_evaluated = node.type is not VOID and _may_be_evaluated(node)
        if not positions and is_evaluated and all(map(is_constant, node.args)):
            literals = [arg for arg in node.args if isinstance(arg, Constant)]
            is_known = len(literals) == len(node.args)
            if is_known and (folded := fold(node.op, node.type, literals)):
                return folded
            is_cast = node.op is Op.BITCAST and node.type.is_integer
            wraps = all(arg.type.is_integer for arg in node.args) and node.type.width == 32 and not is_known
            if node.op in _NEVER_FAIL or is_cast or (wraps and node.op in _SAFE_ON_OVERRIDES):
                constants.add(node)
            else:
                positions = [0]
        for at in positions:
            node.args[at] = builder.keep(Node(node.args[at].type, Op.COPY, [node.args[at]], node.origin))
        return None

    for function in shader.functions:
        rewrite_block(shader, function.body, dict.fromkeys(shader.ops, defer))


def _may_be_evaluated(node: Node) -> bool:
    if isinstance(node, IntrinsicCall):
        return node.intrinsic.effect is Effect.NONE
    return node.op is not Op.COPY and node.op is not Op.CALL


def _is_outside(length: float, index: int) -> bool:
    return not 0 <= index < length


def _suspect_operands(node: Node, is_constant: Callable[[Value], bool]) -> Iterator[int]:
    """Yields the positions of operands that would be an error as constants, whatever the others are."""

    def may_be(test: Callable[..., bool], *positions: int) -> bool:
        args = [arg for at in positions if isinstance(arg := node.args[at], Constant)]
        columns = ([each.number for each in arg.components()] for arg in args)
        are_constant = all(is_constant(node.args[at]) for at in positions)
        return are_constant and (len(args) < len(positions) or any(map(test, *columns)))

    match node.op:
        case Op.DIV | Op.REM if node.type.is_integer and may_be(lambda divisor: divisor == 0, 1):
            yield 1
        case Op.SHL | Op.SHR if may_be(lambda count: count >= 32, 1):
            yield 1
        case Op.CLAMP if may_be(lambda low, high: low >= high, 1, 2):
            yield 1
        case Op.SMOOTH_STEP if may_be(lambda low, high: low >= high, 0, 1):
            yield 1
        case Op.BIT_EXTRACT | Op.BIT_INSERT if may_be(lambda offset, length: offset + length > 32, -2, -1):
            yield -1
        case Op.LDEXP if may_be(lambda exponent: exponent > 15, 1):
            yield 1
        case Op.ACCESS | Op.EXTRACT:
            type = node.args[0].type
            for at, index in enumerate(node.args[1:], 1):
                if may_be(partial(_is_outside, type.count or math.inf), at):
                    yield at
                type = part_type(type, index)
