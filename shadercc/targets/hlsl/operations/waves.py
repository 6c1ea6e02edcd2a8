"""Lowers subgroup operations to wave intrinsics."""

from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.nodes import Node, Reduction
from shadercc.ir.ops import SUBGROUP_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import BOOL, Kind, Value
from shadercc.passes.sync.subgroup_polyfills import (
    AS_SHUFFLES,
    BALLOT_POLYFILLS,
    BOOLEANS_AS_INTEGERS,
    OTHER_SCANS_BY_LOOP,
)
from shadercc.targets.hlsl.model import ShaderModel

_DIRECT = {
    Op.ELECT: "WaveIsFirstLane",
    Op.VOTE_ALL: "WaveActiveAllTrue",
    Op.VOTE_ANY: "WaveActiveAnyTrue",
    Op.BROADCAST: "WaveReadLaneAt",
    Op.SHUFFLE: "WaveReadLaneAt",
    Op.BROADCAST_FIRST: "WaveReadLaneFirst",
    Op.BALLOT: "WaveActiveBallot",
    Op.QUAD_ALL: "QuadAll",
    Op.QUAD_ANY: "QuadAny",
    Op.QUAD_BROADCAST: "QuadReadLaneAt",
    Op.QUAD_SWAP_HORIZONTAL: "QuadReadAcrossX",
    Op.QUAD_SWAP_VERTICAL: "QuadReadAcrossY",
    Op.QUAD_SWAP_DIAGONAL: "QuadReadAcrossDiagonal",
}
_BITWISE = {Op.BIT_AND: "BitAnd", Op.BIT_OR: "BitOr", Op.BIT_XOR: "BitXor"}
_ARITHMETIC = {Op.ADD: "Sum", Op.MUL: "Product", Op.MIN: "Min", Op.MAX: "Max"}
_wave = partial(Intrinsic, effect=Effect.CONVERGENT)

# These come first, since they add built-ins.
WAVE_POLYFILLS = (
    BALLOT_POLYFILLS,
    {op: AS_SHUFFLES[op] for op in (Op.SHUFFLE_XOR, Op.SHUFFLE_UP, Op.SHUFFLE_DOWN)},
    {Op.REDUCE: BOOLEANS_AS_INTEGERS[Op.REDUCE]},
    OTHER_SCANS_BY_LOOP,
)


def wave_rules(model: ShaderModel) -> Rules:
    return dict.fromkeys(SUBGROUP_OPS, partial(_lower, model))


def _lower(model: ShaderModel, b: Builder, node: Node) -> Value:
    model.require(60, "subgroup operations", node.origin)
    op, args = node.op, node.args
    if op in _DIRECT:
        return b.intrinsic(_wave(_DIRECT[op]), node.type, args)
    if op is Op.VOTE_EQUAL:
        equal = b.intrinsic(_wave("WaveActiveAllEqual"), args[0].type.with_scalar(BOOL), args)
        return equal if equal.type is BOOL else b.emit(Op.ALL, BOOL, equal)
    assert isinstance(node, Reduction)
    return _reduce(b, node)


def _reduce(b: Builder, node: Reduction) -> Value:
    value, combine = node.args[0], node.combine
    if node.extent == "reduce" and combine in _BITWISE:
        bits = b.as_kind(value, Kind.UINT)
        function = _wave(f"WaveActive{_BITWISE[combine]}")
        return b.convert(b.intrinsic(function, bits.type, [bits]), value.type.scalar)
    if node.extent == "reduce":
        return b.intrinsic(_wave(f"WaveActive{_ARITHMETIC[combine]}"), node.type, [value])
    before = b.intrinsic(_wave(f"WavePrefix{_ARITHMETIC[combine]}"), node.type, [value])
    return b.op(combine, before, value) if node.extent == "inclusive" else before
