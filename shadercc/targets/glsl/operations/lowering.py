"""Adapts operations to the functions that a GLSL version has, with polyfills for the missing ones."""

from functools import cache, partial

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import INT, Kind, Value, Vector
from shadercc.passes.arithmetic.bit_polyfills import BIT_POLYFILLS, PACK_2X16, PACK_4X8
from shadercc.passes.arithmetic.polyfills import POLYFILLS, by_component, select_by_branch
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.operations.bitcasts import bitcast
from shadercc.targets.glsl.operations.functions import FUNCTIONS, VECTOR_OPERATORS

_BIT_OPS = (
    Op.BIT_COUNT,
    Op.BIT_REVERSE,
    Op.BIT_EXTRACT,
    Op.BIT_INSERT,
    Op.FIND_LSB,
    Op.FIND_MSB,
    Op.MUL_EXTENDED,
)


def lowering_rules(dialect: Dialect) -> list[Rules]:
    return [
        {Op.FMA: partial(_check_fused, dialect), **dict.fromkeys(_BIT_OPS, partial(_check_32_bits, dialect))},
        _polyfills(dialect.target, dialect.is_webgl),
        {
            **dict.fromkeys(VECTOR_OPERATORS, by_component(lambda b, _: b.block is b.shader.definitions)),
            **dict.fromkeys((Op.AND, Op.OR), by_component(lambda _, __: True)),
            **dict.fromkeys((Op.BIT_EXTRACT, Op.BIT_INSERT), _signed_field),
            Op.SELECT: partial(_select, dialect),
            Op.BITCAST: partial(bitcast, dialect),
            Op.SWITCH: partial(_switch, dialect),
        },
    ]


@cache
def _polyfills(target: str, for_webgl: bool) -> Rules:
    dialect = Dialect(target, for_webgl)
    available = {**POLYFILLS, **BIT_POLYFILLS, **PACK_4X8, **PACK_2X16}
    missing = [
        op for op, (_, requirement) in FUNCTIONS.items() if requirement and not dialect.has(requirement)
    ]
    # GLSL leaves `%` undefined for negative numbers, and `min` for NaN.
    missing += (Op.REM, Op.MOD, Op.NAN_MIN, Op.NAN_MAX, Op.NAN_CLAMP, Op.QUANTIZE_F16)
    missing += [] if dialect.has(needs.BIT_FUNCTIONS) else [Op.MUL_EXTENDED]
    missing += PACK_4X8 if dialect.is_es else []  # there, they work at medium precision
    return {op: available[op] for op in missing if op in available}


def _check_fused(dialect: Dialect, _: Builder, node: Node) -> None:
    if node.precise:
        dialect.require(needs.FMA, node.origin)


def _check_32_bits(dialect: Dialect, _: Builder, node: Node) -> None:
    if node.args[0].type.width != 32:
        raise dialect.refuse(node.origin, f"this bit operation on {node.args[0].type}")


def _select(dialect: Dialect, builder: Builder, node: Node) -> Value | None:
    if not isinstance(node.args[0].type, Vector):
        return select_by_branch(builder, node)
    can_mix = node.type.kind is Kind.FLOAT or dialect.has(needs.INTEGER_MIX)
    if can_mix and builder.block is not builder.shader.definitions:
        return None
    return builder.by_component(node.type, builder.select, *node.args)


def _switch(dialect: Dialect, builder: Builder, node: Node) -> None:
    (selector,) = node.args
    if selector.type.width == 64:
        raise dialect.refuse(node.origin, "a switch on a 64-bit integer")
    if selector.type.width != 32:  # the labels are bits, so they widen with zeros
        node.args = [builder.unsigned(builder.as_kind(selector, Kind.UINT))]


def _signed_field(builder: Builder, node: Node) -> None:
    node.args[-2:] = [builder.convert(each, INT) for each in node.args[-2:]]
