"""Lifts subgroup operations."""

from shadercc.ir.features import Feature
from shadercc.ir.nodes import Reduction
from shadercc.ir.ops import Op
from shadercc.ir.types import UINT, Kind, Type, Value
from shadercc.lift.frame import Frame, Handler
from shadercc.lift.instructions.operations import plain
from shadercc.lift.instructions.synchronisation import scope
from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction

_EXTENTS = {
    "Reduce": "reduce",
    "InclusiveScan": "inclusive",
    "ExclusiveScan": "exclusive",
    "ClusteredReduce": "clustered",
}
_COUNTS = {
    "reduce": Op.BALLOT_COUNT,
    "inclusive": Op.BALLOT_INCLUSIVE_COUNT,
    "exclusive": Op.BALLOT_EXCLUSIVE_COUNT,
}
_QUAD_SWAPS = (Op.QUAD_SWAP_HORIZONTAL, Op.QUAD_SWAP_VERTICAL, Op.QUAD_SWAP_DIAGONAL)


def _in_subgroup(handler: Handler) -> Handler:
    def lift(frame: Frame, instruction: Instruction) -> Value | None:
        if scope(frame, instruction.words[0]) != "subgroup":
            raise instruction.unsupported(f"{instruction.name} is translated for the Subgroup scope only")
        return handler(frame, instruction)

    return lift


def _extent(instruction: Instruction) -> str:
    name = name_of("GroupOperation", instruction.words[1])
    if name not in _EXTENTS:
        raise instruction.unsupported(f"the group operation {name} is not translated; only 'spirv' keeps it")
    return _EXTENTS[name]


def _with_invocation(op: Op, start: int = 1) -> Handler:
    def lift(frame: Frame, _: Instruction) -> Value:
        value, invocation = frame.operands(start)
        return frame.emit(op, frame.result_type(), value, frame.unsigned(invocation))

    return lift


def _counted(frame: Frame, op: Op, ballot: Value, result: Type) -> Value:
    return frame.convert(frame.emit(op, UINT, ballot), result)


def _ballot_count(frame: Frame, instruction: Instruction) -> Value:
    if _extent(instruction) not in _COUNTS:
        raise instruction.error("the bits of a ballot cannot be counted by cluster")
    return _counted(
        frame, _COUNTS[_extent(instruction)], frame.value(instruction.words[2]), frame.result_type()
    )


def _ballot_find(op: Op) -> Handler:
    return lambda frame, found: _counted(frame, op, frame.value(found.words[1]), frame.result_type())


def _quad_swap(frame: Frame, instruction: Instruction) -> Value:
    direction = frame.number(instruction.words[2], "the direction of a quad swap")
    if direction >= len(_QUAD_SWAPS):
        raise instruction.error(f"a quad swap has no direction {direction}")
    return frame.op(_QUAD_SWAPS[direction], frame.value(instruction.words[1]))


def _quad_vote(op: Op) -> Handler:
    def lift(frame: Frame, instruction: Instruction) -> Value:
        frame.shader.note(Feature.QUAD_VOTES, instruction)
        return frame.op(op, *frame.operands())

    return lift


def _rotate(frame: Frame, instruction: Instruction) -> Value:
    def builtin(name: str) -> Value:
        return frame.unsigned(frame.load(frame.declarations.builtin(name, UINT, instruction)))

    value, distance, *cluster = frame.operands(1)
    lane = builtin("SubgroupLocalInvocationId")
    within = frame.op(Op.SUB, frame.unsigned(cluster[0]) if cluster else builtin("SubgroupSize"), 1)
    moved = frame.op(Op.BIT_AND, frame.op(Op.ADD, lane, frame.unsigned(distance)), within)
    first = frame.op(Op.BIT_AND, lane, frame.op(Op.BIT_NOT, within))
    return frame.emit(Op.SHUFFLE, value.type, value, frame.op(Op.BIT_OR, first, moved) if cluster else moved)


def _reduce(combine: Op, kind: Kind | None = None) -> Handler:
    def lift(frame: Frame, instruction: Instruction) -> Value:
        value, *cluster = frame.operands(2)
        if bool(cluster) != (_extent(instruction) == "clustered"):
            raise instruction.error("a cluster's size goes with ClusteredReduce, and with nothing else")
        for size in cluster:
            frame.require_like(size.type, "int", "the cluster's size")
        args = [frame.as_kind(value, kind or value.type.kind), *map(frame.unsigned, cluster)]
        node = Reduction(
            args[0].type, Op.REDUCE, args, instruction, combine=combine, extent=_extent(instruction)
        )
        return frame.bitcast(frame.add(node), frame.result_type())

    return lift


_NON_UNIFORM: dict[str, Handler] = {
    "Elect": plain(Op.ELECT, 1),
    "All": plain(Op.VOTE_ALL, 1),
    "Any": plain(Op.VOTE_ANY, 1),
    "AllEqual": plain(Op.VOTE_EQUAL, 1),
    "Broadcast": _with_invocation(Op.BROADCAST),
    "BroadcastFirst": plain(Op.BROADCAST_FIRST, 1),
    "Ballot": plain(Op.BALLOT, 1),
    "InverseBallot": plain(Op.INVERSE_BALLOT, 1),
    "BallotBitExtract": _with_invocation(Op.BALLOT_BIT),
    "BallotBitCount": _ballot_count,
    "BallotFindLSB": _ballot_find(Op.BALLOT_LSB),
    "BallotFindMSB": _ballot_find(Op.BALLOT_MSB),
    "Shuffle": _with_invocation(Op.SHUFFLE),
    "ShuffleXor": _with_invocation(Op.SHUFFLE_XOR),
    "ShuffleUp": _with_invocation(Op.SHUFFLE_UP),
    "ShuffleDown": _with_invocation(Op.SHUFFLE_DOWN),
    "QuadBroadcast": _with_invocation(Op.QUAD_BROADCAST),
    "RotateKHR": _rotate,
    "QuadSwap": _quad_swap,
    "IAdd": _reduce(Op.ADD),
    "FAdd": _reduce(Op.ADD),
    "IMul": _reduce(Op.MUL),
    "FMul": _reduce(Op.MUL),
    "SMin": _reduce(Op.MIN, Kind.SINT),
    "UMin": _reduce(Op.MIN, Kind.UINT),
    "FMin": _reduce(Op.MIN),
    "SMax": _reduce(Op.MAX, Kind.SINT),
    "UMax": _reduce(Op.MAX, Kind.UINT),
    "FMax": _reduce(Op.MAX),
    "BitwiseAnd": _reduce(Op.BIT_AND),
    "BitwiseOr": _reduce(Op.BIT_OR),
    "BitwiseXor": _reduce(Op.BIT_XOR),
    "LogicalAnd": _reduce(Op.AND),
    "LogicalOr": _reduce(Op.OR),
    "LogicalXor": _reduce(Op.NE),
}

SUBGROUPS: dict[str, Handler] = {
    **{f"OpGroupNonUniform{name}": _in_subgroup(handler) for name, handler in _NON_UNIFORM.items()},
    "OpGroupNonUniformQuadAllKHR": _quad_vote(Op.QUAD_ALL),
    "OpGroupNonUniformQuadAnyKHR": _quad_vote(Op.QUAD_ANY),
    "OpSubgroupBallotKHR": plain(Op.BALLOT),
    "OpSubgroupFirstInvocationKHR": plain(Op.BROADCAST_FIRST),
    "OpSubgroupReadInvocationKHR": _with_invocation(Op.BROADCAST, 0),
    "OpSubgroupAllKHR": plain(Op.VOTE_ALL),
    "OpSubgroupAnyKHR": plain(Op.VOTE_ANY),
    "OpSubgroupAllEqualKHR": plain(Op.VOTE_EQUAL),
}
