"""Subgroup operations written with ballots, shuffles and the invocation's number."""

import math
from collections.abc import Callable
from functools import partial, reduce

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, Reduction
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rule, Rules
from shadercc.ir.types import BOOL, INT, UINT, Kind, Type, Value, vector
from shadercc.ir.values import Constant, composite, constant

_WORD_STARTS = composite(vector(INT, 4), [constant(INT, 32 * word) for word in range(4)])
_BITWISE = {Op.AND: Op.BIT_AND, Op.OR: Op.BIT_OR, Op.NE: Op.BIT_XOR}
_MOVES = (
    *(Op.BROADCAST, Op.BROADCAST_FIRST, Op.SHUFFLE, Op.SHUFFLE_XOR, Op.SHUFFLE_UP, Op.SHUFFLE_DOWN),
    *(Op.QUAD_BROADCAST, Op.QUAD_SWAP_HORIZONTAL, Op.QUAD_SWAP_VERTICAL, Op.QUAD_SWAP_DIAGONAL),
)


def _builtin(b: Builder, name: str) -> Value:
    return b.unsigned(b.load(b.shader.builtin_input(name, UINT)))


def own_lane(b: Builder) -> Value:
    return _builtin(b, "SubgroupLocalInvocationId")


def _lanes_below(b: Builder, lane: Value) -> Value:
    def compute(limit: Value) -> Value:
        counts = b.op(Op.SUB, b.splat(b.convert(limit, INT), 4), _WORD_STARTS)
        counts = b.unsigned(b.op(Op.CLAMP, counts, 0, 32))
        ones = b.op(Op.SUB, b.op(Op.SHL, constant(counts.type, 1), counts), 1)
        return b.select(b.test(Op.EQ, counts, 32), -1, ones)

    return b.helper("lanes_below", compute, lane)


def _below(b: Builder) -> Value:
    return _lanes_below(b, own_lane(b))


def _through(b: Builder) -> Value:
    return _lanes_below(b, b.op(Op.ADD, own_lane(b), 1))


def _every(b: Builder) -> Value:
    return _lanes_below(b, _builtin(b, "SubgroupSize"))


SUBGROUP_MASKS: dict[str, Callable[[Builder], Value]] = {
    "SubgroupLtMask": _below,
    "SubgroupLeMask": _through,
    "SubgroupEqMask": lambda b: b.op(Op.BIT_XOR, _through(b), _below(b)),
    "SubgroupGeMask": lambda b: b.op(Op.BIT_XOR, _every(b), _below(b)),
    "SubgroupGtMask": lambda b: b.op(Op.BIT_XOR, _every(b), _through(b)),
}


def _bit(b: Builder, ballot: Value, lane: Value) -> Value:
    word = b.extract(ballot, b.op(Op.SHR, lane, 5))
    return b.test(Op.NE, b.op(Op.BIT_AND, b.op(Op.SHR, word, b.op(Op.BIT_AND, lane, 31)), 1), 0)


def _count(lanes: Callable[[Builder], Value], b: Builder, node: Node) -> Value:
    counts = b.emit(Op.BIT_COUNT, vector(INT, 4), b.op(Op.BIT_AND, node.args[0], lanes(b)))
    return reduce(partial(b.op, Op.ADD), b.components(b.unsigned(counts)))


def _find(search: Op, b: Builder, node: Node) -> Value:
    found = b.emit(search, vector(INT, 4), b.op(Op.BIT_AND, node.args[0], _every(b)))
    # An empty word gives -1, which is the least when signed and the greatest when not.
    lanes = b.op(Op.BIT_OR, found, _WORD_STARTS)
    if search is Op.FIND_LSB:
        return reduce(partial(b.op, Op.MIN), b.components(b.unsigned(lanes)))
    return b.unsigned(reduce(partial(b.op, Op.MAX), b.components(lanes)))


BALLOT_POLYFILLS: Rules = {
    Op.INVERSE_BALLOT: lambda b, node: _bit(b, node.args[0], own_lane(b)),
    Op.BALLOT_BIT: lambda b, node: _bit(b, *node.args),
    Op.BALLOT_COUNT: partial(_count, _every),
    Op.BALLOT_INCLUSIVE_COUNT: partial(_count, _through),
    Op.BALLOT_EXCLUSIVE_COUNT: partial(_count, _below),
    Op.BALLOT_LSB: partial(_find, Op.FIND_LSB),
    Op.BALLOT_MSB: partial(_find, Op.FIND_MSB),
}


# For targets whose ballots have undefined bits past the subgroup's size.
MASK_BALLOTS: Rules = {Op.BALLOT: lambda b, node: b.op(Op.BIT_AND, b.keep(node), _every(b))}


def _relative(op: Op) -> Rule:
    return lambda b, node: b.op(Op.SHUFFLE, node.args[0], b.op(op, own_lane(b), node.args[1]))


def _quad_broadcast(b: Builder, node: Node) -> Value:
    return b.op(Op.SHUFFLE, node.args[0], b.op(Op.BIT_OR, b.op(Op.BIT_AND, own_lane(b), ~3), node.args[1]))


AS_SHUFFLES: Rules = {
    Op.SHUFFLE_XOR: _relative(Op.BIT_XOR),
    Op.SHUFFLE_UP: _relative(Op.SUB),
    Op.SHUFFLE_DOWN: _relative(Op.ADD),
    Op.BROADCAST: lambda b, node: b.op(Op.SHUFFLE, *node.args),
    Op.QUAD_BROADCAST: _quad_broadcast,
}


def _unless_constant(rule: Rule) -> Rule:
    return lambda b, node: None if isinstance(node.args[1], Constant) else rule(b, node)


# For targets that want the lane to be a constant, or at least the same in every invocation.
VARIABLE_LANES_AS_SHUFFLES: Rules = {op: _unless_constant(rule) for op, rule in AS_SHUFFLES.items()}


def _all_equal(b: Builder, node: Node) -> Value:
    equal = b.test(Op.EQ, node.args[0], b.op(Op.BROADCAST_FIRST, node.args[0]))
    return b.op(Op.VOTE_ALL, equal if equal.type is BOOL else b.emit(Op.ALL, BOOL, equal))


EQUAL_TO_FIRST: Rules = {Op.VOTE_EQUAL: _all_equal}


def _as_integers(b: Builder, node: Node) -> Value | None:
    if node.type.scalar is not BOOL:
        return None
    copy = b.copy_of(node)
    copy.args[0] = b.unsigned(node.args[0])
    copy.type = copy.args[0].type
    if isinstance(copy, Reduction):
        copy.combine = _BITWISE[copy.combine]
    return b.test(Op.NE, b.add(copy), 0)


BOOLEANS_AS_INTEGERS: Rules = dict.fromkeys((*_MOVES, Op.REDUCE), _as_integers)


def _identity(combine: Op, type: Type) -> Constant:
    if combine not in (Op.MIN, Op.MAX):
        return constant(type, {Op.MUL: 1, Op.BIT_AND: -1}.get(combine, 0))
    half = 1 << type.width - 1
    least, most = {Kind.SINT: (-half, half - 1), Kind.UINT: (0, -1)}.get(type.kind, (-math.inf, math.inf))
    return constant(type, most if combine is Op.MIN else least)


def _lane_by_lane(b: Builder, node: Node) -> Value | None:
    assert isinstance(node, Reduction)
    combine, extent = node.combine, node.extent
    if extent == "reduce" or (extent != "clustered" and combine in (Op.ADD, Op.MUL)):
        return None

    def compute(value: Value, *cluster: Value) -> Value:
        active, result = b.emit(Op.BALLOT, vector(UINT, 4), constant(BOOL, 1)), b.local(value.type, "result")
        b.store(result, _identity(combine, value.type))
        with b.count_up(_builtin(b, "SubgroupSize")) as lane:
            if cluster:
                counts = b.test(Op.LT, b.op(Op.BIT_XOR, lane, own_lane(b)), *cluster)
            else:
                counts = b.test(Op.LE if extent == "inclusive" else Op.LT, lane, own_lane(b))
            counts = b.op(Op.AND, counts, _bit(b, active, lane))
            combined = b.op(combine, b.load(result), b.op(Op.SHUFFLE, value, lane))
            b.store(result, b.select(counts, combined, b.load(result)))
        return b.load(result)

    return b.helper(f"{extent}_{combine.name.lower()}", compute, *node.args)


# Targets have whole reductions, and scans that add or multiply. Expects no booleans.
OTHER_SCANS_BY_LOOP: Rules = {Op.REDUCE: _lane_by_lane}

# What Metal and WebGPU both lack.
SUBGROUP_POLYFILLS = (
    BALLOT_POLYFILLS,
    BOOLEANS_AS_INTEGERS,
    EQUAL_TO_FIRST,
    OTHER_SCANS_BY_LOOP,
    VARIABLE_LANES_AS_SHUFFLES,
)
