"""Lowers subgroup operations to Metal's SIMD-group and quad-group functions."""

from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.intrinsics import Effect, Intrinsic
from shadercc.ir.nodes import Node, Reduction
from shadercc.ir.ops import SUBGROUP_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import VERTEX_STAGES, Shader, Stage
from shadercc.ir.types import UINT, UINT64, Foreign, Kind, Value, scalar, vector
from shadercc.ir.values import constant, zero
from shadercc.spirv.module import Instruction
from shadercc.targets.msl import dialect as needs
from shadercc.targets.msl.dialect import Dialect

_SHUFFLES = {
    Op.BROADCAST: "simd_broadcast",
    Op.SHUFFLE: "simd_shuffle",
    Op.SHUFFLE_XOR: "simd_shuffle_xor",
    Op.SHUFFLE_UP: "simd_shuffle_up",
    Op.SHUFFLE_DOWN: "simd_shuffle_down",
    Op.QUAD_BROADCAST: "quad_broadcast",
}
_QUAD_SWAPS = {Op.QUAD_SWAP_HORIZONTAL: 1, Op.QUAD_SWAP_VERTICAL: 2, Op.QUAD_SWAP_DIAGONAL: 3}
_DIRECT = {
    Op.ELECT: "simd_is_first",
    Op.VOTE_ALL: "simd_all",
    Op.VOTE_ANY: "simd_any",
    Op.QUAD_ALL: "quad_all",
    Op.QUAD_ANY: "quad_any",
    Op.BROADCAST_FIRST: "simd_broadcast_first",
}
_COMBINERS = {
    Op.ADD: "sum",
    Op.MUL: "product",
    Op.MIN: "min",
    Op.MAX: "max",
    Op.BIT_AND: "and",
    Op.BIT_OR: "or",
    Op.BIT_XOR: "xor",
}
_simd = partial(Intrinsic, effect=Effect.CONVERGENT)
_LANE = scalar(Kind.UINT, 16)
_VOTE, _VOTE_BITS = Foreign("simd_vote"), Foreign("simd_vote::vote_t")


def require_simd(dialect: Dialect, shader: Shader, origin: Instruction | None) -> None:
    if shader.stage in VERTEX_STAGES:
        raise dialect.refuse(origin, f"subgroup operations in a {shader.stage.replace('_', ' ')} shader")
    dialect.require(
        needs.FRAGMENT_SIMD_GROUPS if shader.stage is Stage.FRAGMENT else needs.SIMD_GROUPS, origin
    )


def simd_rules(dialect: Dialect) -> Rules:
    return dict.fromkeys(SUBGROUP_OPS, partial(_lower, dialect))


def _lower(dialect: Dialect, b: Builder, node: Node) -> Value:
    op, args = node.op, node.args
    require_simd(dialect, b.shader, node.origin)
    if node.type.width == 64:
        raise dialect.refuse(node.origin, "subgroup operations on 64-bit values")
    if op in _SHUFFLES:
        return b.intrinsic(_simd(_SHUFFLES[op]), node.type, [args[0], b.convert(args[1], _LANE)])
    if op in _QUAD_SWAPS:
        return b.intrinsic(_simd("quad_shuffle_xor"), node.type, [args[0], constant(_LANE, _QUAD_SWAPS[op])])
    if op is Op.BALLOT:
        vote = b.intrinsic(_simd("simd_ballot"), _VOTE, args)
        bits = b.intrinsic(Intrinsic(str(_VOTE_BITS)), _VOTE_BITS, [vote])
        if dialect.is_ios:  # where a vote may have only 32 bits
            bits = b.intrinsic(Intrinsic("ulong"), UINT64, [bits])
        halves = vector(UINT, 2)
        return b.vector([b.intrinsic(Intrinsic("as_type<uint2>"), halves, [bits]), zero(halves)])
    if isinstance(node, Reduction):
        dialect.require(needs.SIMD_REDUCTIONS, node.origin)
        prefix = "" if node.extent == "reduce" else f"prefix_{node.extent}_"
        return b.intrinsic(_simd(f"simd_{prefix}{_COMBINERS[node.combine]}"), node.type, args)
    return b.intrinsic(_simd(_DIRECT[op]), node.type, args)
