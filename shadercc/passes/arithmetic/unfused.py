"""Keeps `precise` arithmetic from being fused or reordered, for targets that have no word for that.

    precise float y = a * b + c;        float y = unfused(unfused(a * b) + c);

`unfused` changes no bit, but a compiler cannot see that, so it has to round the value that goes in.
"""

from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.departures import Departure
from shadercc.ir.nodes import Node, root
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import FLOAT, Kind, Matrix, Value
from shadercc.ir.values import READ_ONLY_STORAGES, Constant, constant

_ARITHMETIC = (Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.REM, Op.MOD, Op.MATMUL, Op.DOT, Op.OUTER_PRODUCT, Op.FMA)


def keep_precise_unfused(shader: Shader) -> bool:
    """Returns whether the shader had precise arithmetic. No node is precise afterwards."""
    precise = {node for node in shader.nodes() if node.precise} if shader.may_be_precise else set()
    rounded: set[Value] = set()

    def separate(builder: Builder, node: Node) -> Value | None:
        if node not in precise or node.type.kind is not Kind.FLOAT or builder.block is shader.definitions:
            return None
        node.args = [each if _is_opaque(each, rounded) else _unfused(builder, each) for each in node.args]
        rounded.add(result := _unfused(builder, builder.keep(node)))
        return result

    for node in precise:
        node.precise = False
    if precise and Departure.FUSED_ARITHMETIC not in shader.allowed:
        rewrite(shader, dict.fromkeys(_ARITHMETIC, separate))
    return bool(precise)


def _is_opaque(value: Value, rounded: set[Value]) -> bool:
    """Whether a compiler can find no arithmetic behind a value."""
    while isinstance(value, Node) and value.op in (Op.EXTRACT, Op.SWIZZLE):
        value = value.args[0]
    if isinstance(value, Node) and value.op is Op.LOAD:
        return root(value.args[0]).storage in READ_ONLY_STORAGES
    return value in rounded or isinstance(value, Constant)


def _unfused(builder: Builder, value: Value) -> Value:
    return builder.helper("unfused", partial(_through_bits, builder), value)


def _through_bits(builder: Builder, value: Value) -> Value:
    """Flips the last bit if the square of the bits is 5. No square is 5, even if it wraps."""
    if isinstance(value.type, Matrix):
        return builder.by_component(value.type, partial(_unfused, builder), value)
    bits = builder.as_kind(builder.convert(value, FLOAT), Kind.UINT)
    zero = builder.select(builder.test(Op.EQ, builder.op(Op.MUL, bits, bits), 5), constant(bits.type, 1), 0)
    return builder.convert(builder.as_kind(builder.op(Op.BIT_XOR, bits, zero), Kind.FLOAT), value.type.scalar)
