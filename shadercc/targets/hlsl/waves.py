"""Subgroup operations as wave intrinsics."""

from functools import partial, reduce

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, Reduction
from shadercc.ir.ops import SUBGROUP_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.types import BOOL, INT, UINT, vector
from shadercc.ir.values import Value, composite, constant
from shadercc.targets.hlsl.model import Model

_DIRECT = {
    Op.ELECT: "WaveIsFirstLane",
    Op.VOTE_ALL: "WaveActiveAllTrue",
    Op.VOTE_ANY: "WaveActiveAnyTrue",
    Op.BROADCAST: "WaveReadLaneAt",
    Op.SHUFFLE: "WaveReadLaneAt",
    Op.BROADCAST_FIRST: "WaveReadLaneFirst",
    Op.BALLOT: "WaveActiveBallot",
    Op.QUAD_BROADCAST: "QuadReadLaneAt",
    Op.QUAD_SWAP_HORIZONTAL: "QuadReadAcrossX",
    Op.QUAD_SWAP_VERTICAL: "QuadReadAcrossY",
    Op.QUAD_SWAP_DIAGONAL: "QuadReadAcrossDiagonal",
}
_RELATIVE = {Op.SHUFFLE_XOR: Op.BIT_XOR, Op.SHUFFLE_UP: Op.SUB, Op.SHUFFLE_DOWN: Op.ADD}
_BITWISE = {Op.BIT_AND: "BitAnd", Op.BIT_OR: "BitOr", Op.BIT_XOR: "BitXor"}
_BITWISE |= {Op.AND: "BitAnd", Op.OR: "BitOr", Op.NE: "BitXor"}
_ARITHMETIC = {Op.ADD: "Sum", Op.MUL: "Product", Op.MIN: "Min", Op.MAX: "Max"}
_WORD_STARTS = composite(vector(INT, 4), [constant(INT, 32 * word) for word in range(4)])


def lane_index(builder: Builder) -> Value:
    return builder.intrinsic(Op.CONVERT, "WaveGetLaneIndex", UINT, [])


def lanes_below(b: Builder, lane: Value) -> Value:
    def compute(limit: Value) -> Value:
        counts = b.unsigned(
            b.op(Op.CLAMP, b.op(Op.SUB, b.splat(b.convert(limit, INT), 4), _WORD_STARTS), 0, 32)
        )
        return b.select(
            b.test(Op.EQ, counts, 32), -1, b.op(Op.SUB, b.op(Op.SHL, constant(counts.type, 1), counts), 1)
        )

    return b.helper("lanes_below", compute, lane)


def wave_rules(model: Model) -> Rules:
    return dict.fromkeys(SUBGROUP_OPS, partial(_lower, model))


def _lower(model: Model, b: Builder, node: Node) -> Value:
    model.require(60, "subgroup operations", node.origin)
    op, args = node.op, node.args
    if op in _DIRECT:
        return b.intrinsic(op, _DIRECT[op], node.type, args)
    if op in _RELATIVE:
        return b.op(Op.SHUFFLE, args[0], b.op(_RELATIVE[op], lane_index(b), args[1]))
    if op is Op.VOTE_EQUAL:
        equal = b.intrinsic(op, "WaveActiveAllEqual", args[0].type.with_scalar(BOOL), args)
        return equal if equal.type is BOOL else b.emit(Op.ALL, BOOL, equal)
    if isinstance(node, Reduction):
        return _reduce(model, b, node)
    if op in (Op.INVERSE_BALLOT, Op.BALLOT_BIT):
        lane = args[1] if op is Op.BALLOT_BIT else lane_index(b)
        word = b.extract(args[0], b.op(Op.SHR, lane, 5))
        return b.test(Op.NE, b.op(Op.BIT_AND, b.op(Op.SHR, word, b.op(Op.BIT_AND, lane, 31)), 1), 0)
    return _search_ballot(b, op, args[0])


def _search_ballot(b: Builder, op: Op, ballot: Value) -> Value:
    if op in (Op.BALLOT_EXCLUSIVE_COUNT, Op.BALLOT_INCLUSIVE_COUNT):
        limit = b.op(Op.ADD, lane_index(b), 1) if op is Op.BALLOT_INCLUSIVE_COUNT else lane_index(b)
    else:
        limit = b.intrinsic(Op.CONVERT, "WaveGetLaneCount", UINT, [])
    bits = b.op(Op.BIT_AND, ballot, lanes_below(b, limit))
    search = {Op.BALLOT_LSB: Op.FIND_LSB, Op.BALLOT_MSB: Op.FIND_MSB}.get(op, Op.BIT_COUNT)
    found = b.emit(search, vector(INT, 4), bits)
    if search is Op.BIT_COUNT:
        return reduce(partial(b.op, Op.ADD), b.components(b.unsigned(found)))
    # An empty word gives -1, which is the least when signed and the greatest when not.
    lanes = b.op(Op.BIT_OR, found, _WORD_STARTS)
    if search is Op.FIND_LSB:
        return reduce(partial(b.op, Op.MIN), b.components(b.unsigned(lanes)))
    return b.unsigned(reduce(partial(b.op, Op.MAX), b.components(lanes)))


def _reduce(model: Model, b: Builder, node: Reduction) -> Value:
    value, combine = node.args[0], node.combine
    if node.extent == "reduce" and combine in _BITWISE:
        bits = b.convert(value, UINT if value.type.scalar is BOOL else value.type.scalar.with_kind(UINT.kind))
        return b.convert(
            b.intrinsic(node.op, f"WaveActive{_BITWISE[combine]}", bits.type, [bits]), value.type.scalar
        )
    if node.extent == "reduce":
        return b.intrinsic(node.op, f"WaveActive{_ARITHMETIC[combine]}", node.type, [value])
    if node.extent == "clustered" or combine not in (Op.ADD, Op.MUL):
        raise model.refuse(node.origin, f"this {node.extent} subgroup operation")
    before = b.intrinsic(node.op, f"WavePrefix{_ARITHMETIC[combine]}", node.type, [value])
    return b.op(combine, before, value) if node.extent == "inclusive" else before
