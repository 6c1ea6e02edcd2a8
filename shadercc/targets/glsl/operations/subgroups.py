"""Lowers the subgroup operations that do not map directly to one function."""

from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.nodes import Node, Reduction
from shadercc.ir.ops import SUBGROUP_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import BOOL, Value
from shadercc.ir.values import Constant
from shadercc.passes.sync.subgroup_polyfills import VARIABLE_LANES_AS_SHUFFLES
from shadercc.targets.dialect import FIX_CONSTANT
from shadercc.targets.glsl import dialect as needs
from shadercc.targets.glsl.dialect import Dialect

_COMBINERS = {
    Op.ADD: "Add",
    Op.MUL: "Mul",
    Op.MIN: "Min",
    Op.MAX: "Max",
    **dict.fromkeys((Op.BIT_AND, Op.AND), "And"),
    **dict.fromkeys((Op.BIT_OR, Op.OR), "Or"),
    **dict.fromkeys((Op.BIT_XOR, Op.NE), "Xor"),
}


def subgroup_rules(dialect: Dialect) -> list[Rules]:
    return [
        dict.fromkeys(SUBGROUP_OPS, partial(_check_type, dialect)),
        {op: VARIABLE_LANES_AS_SHUFFLES[op] for op in (Op.BROADCAST, Op.QUAD_BROADCAST)},
        {Op.REDUCE: partial(_reduce, dialect)},
    ]


def _check_type(dialect: Dialect, _: Builder, node: Node) -> None:
    type = node.args[0].type if node.args else BOOL
    if type.width in (8, 16) or (type.width == 64 and type.is_integer):
        name = f"{'int' if type.is_integer else 'float'}{type.width}"
        dialect.require(needs.subgroup_types(name), node.origin)


def _reduce(dialect: Dialect, builder: Builder, node: Node) -> Value:
    assert isinstance(node, Reduction)
    is_clustered = node.extent == "clustered"
    dialect.require(needs.subgroup("clustered" if is_clustered else "arithmetic"), node.origin)
    if is_clustered and not isinstance(node.args[-1], Constant):
        raise dialect.refuse(node.origin, "a cluster size that may change", FIX_CONSTANT)
    name = f"subgroup{node.extent.removeprefix('reduce').title()}{_COMBINERS[node.combine]}"
    return builder.intrinsic(Intrinsic(name, Effect.CONVERGENT), node.type, node.args)
