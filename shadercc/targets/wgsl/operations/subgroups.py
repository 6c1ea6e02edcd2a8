"""Lowers subgroup operations to WGSL's functions."""

from shadercc.ir.builder import Builder
from shadercc.ir.nodes import Node, Reduction
from shadercc.ir.ops import SUBGROUP_OPS, Op
from shadercc.ir.rewrite import Rules
from shadercc.ir.shader import Shader, Stage
from shadercc.ir.types import UINT, Value
from shadercc.ir.values import Constant, constant
from shadercc.spirv.module import Instruction
from shadercc.targets.wgsl.dialect import refuse
from shadercc.targets.wgsl.operations.convergent import SubgroupFunction

_MAX_LANES = 128
_FUNCTIONS = {
    Op.ELECT: "subgroupElect",
    Op.VOTE_ALL: "subgroupAll",
    Op.VOTE_ANY: "subgroupAny",
    Op.BROADCAST: "subgroupBroadcast",
    Op.BROADCAST_FIRST: "subgroupBroadcastFirst",
    Op.BALLOT: "subgroupBallot",
    Op.SHUFFLE: "subgroupShuffle",
    Op.SHUFFLE_XOR: "subgroupShuffleXor",
    Op.SHUFFLE_UP: "subgroupShuffleUp",
    Op.SHUFFLE_DOWN: "subgroupShuffleDown",
    Op.QUAD_BROADCAST: "quadBroadcast",
    Op.QUAD_SWAP_HORIZONTAL: "quadSwapX",
    Op.QUAD_SWAP_VERTICAL: "quadSwapY",
    Op.QUAD_SWAP_DIAGONAL: "quadSwapDiagonal",
}


def check_stage(shader: Shader, origin: Instruction | None) -> None:
    if shader.stage is Stage.VERTEX:
        raise refuse(origin or shader.entry.origin, "subgroup operations in a vertex shader")


def _lower(b: Builder, node: Node) -> Value:
    check_stage(b.shader, node.origin)
    if isinstance(node, Reduction):
        extent, combine = node.extent.removeprefix("reduce"), node.combine.name.removeprefix("BIT_")
        function = SubgroupFunction(f"subgroup{extent.title()}{combine.title()}")
        return b.intrinsic(function, node.type, node.args)
    if node.args[1:] and isinstance(lane := node.args[1], Constant):
        node.args[1] = constant(UINT, lane.bits % _MAX_LANES)  # a larger one would not compile, even unused
    return b.intrinsic(SubgroupFunction(_FUNCTIONS[node.op]), node.type, node.args)


SUBGROUP_RULES: Rules = dict.fromkeys(SUBGROUP_OPS, _lower)
