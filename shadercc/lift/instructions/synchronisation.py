"""Lifts barriers and atomics."""

from shadercc.ir.features import Feature
from shadercc.ir.nodes import Barrier
from shadercc.ir.ops import Op
from shadercc.ir.types import VOID, Kind, Value
from shadercc.ir.values import constant
from shadercc.lift.frame import Frame, Handler
from shadercc.lift.instructions.images import texel_place
from shadercc.spirv.grammar import enumerants, names_of
from shadercc.spirv.module import Instruction

_SCOPES = {"Invocation": "", "Subgroup": "subgroup", "Workgroup": "workgroup"}
_MEMORIES = {"WorkgroupMemory": "workgroup", "UniformMemory": "buffer", "ImageMemory": "image"}
_RELEASES = frozenset({"Release", "AcquireRelease", "SequentiallyConsistent"})
_ACQUIRES = frozenset({"Acquire", "AcquireRelease", "SequentiallyConsistent"})


def scope(frame: Frame, id: int) -> str:
    entry = enumerants("Scope").by_number.get(frame.number(id, "a scope"))
    if entry is None:
        raise frame.instruction.error(f"{frame.instruction.name} names a scope that does not exist")
    return _SCOPES.get(entry.name, "device")


def _semantics(frame: Frame, id: int) -> list[str]:
    return names_of("MemorySemantics", frame.number(id, "memory semantics"))


def _fence(frame: Frame, waits_for: str, visible_to: str, semantics: list[str]) -> None:
    memories = frozenset(_MEMORIES[name] for name in semantics if name in _MEMORIES and visible_to)
    if waits_for or memories:
        frame.add(
            Barrier(
                VOID,
                Op.BARRIER,
                [],
                frame.instruction,
                waits_for=waits_for,
                visible_to=visible_to,
                memories=memories,
            )
        )


def _barrier(frame: Frame, instruction: Instruction) -> None:
    *execution, memory, semantics = instruction.words
    waits_for = scope(frame, execution[0]) if execution else ""
    _fence(frame, waits_for, scope(frame, memory), _semantics(frame, semantics))


def _atomic(op: Op, kind: Kind | None = None, step: int = 0, negated: bool = False) -> Handler:
    def lift(frame: Frame, instruction: Instruction) -> Value:
        words = instruction.words
        pointer, visible_to, semantics = (
            frame.writable(frame.pointer(words[0])),
            scope(frame, words[1]),
            _semantics(frame, words[2]),
        )
        if op is Op.ATOMIC_COMPARE_EXCHANGE:
            values = frame.operands(4)[::-1]
        else:
            values = [constant(frame.result_type(), step)] if step else frame.operands(3)
        values = [frame.as_kind(value, kind or value.type.kind) for value in values]
        if instruction.name.startswith("OpAtomicF"):
            frame.shader.note(Feature.FLOAT_ATOMICS, instruction)
        if negated:
            values = [frame.op(Op.NEG, *values)]
        if _RELEASES.intersection(semantics):
            _fence(frame, "", visible_to, semantics)
        place = texel_place(frame, pointer) if pointer.texel else frame.place(pointer)
        frame.require_like(place.type, "number[n]", "the memory")
        frame.require(frame.result_type() if instruction.id else values[0].type, place.type, "the value")
        type = VOID if op is Op.ATOMIC_STORE else place.type.with_kind(kind or place.type.kind)
        result = frame.emit(op, type, place, *values)
        if _ACQUIRES.intersection(semantics):
            _fence(frame, "", visible_to, semantics)
        return result if type is VOID else frame.bitcast(result, frame.result_type())

    return lift


SYNCHRONISATION: dict[str, Handler] = {
    "OpControlBarrier": _barrier,
    "OpMemoryBarrier": _barrier,
    "OpAtomicLoad": _atomic(Op.ATOMIC_LOAD),
    "OpAtomicStore": _atomic(Op.ATOMIC_STORE),
    "OpAtomicExchange": _atomic(Op.ATOMIC_EXCHANGE),
    "OpAtomicCompareExchange": _atomic(Op.ATOMIC_COMPARE_EXCHANGE),
    "OpAtomicIIncrement": _atomic(Op.ATOMIC_ADD, step=1),
    "OpAtomicIDecrement": _atomic(Op.ATOMIC_ADD, step=-1),
    "OpAtomicIAdd": _atomic(Op.ATOMIC_ADD),
    "OpAtomicISub": _atomic(Op.ATOMIC_ADD, negated=True),
    "OpAtomicSMin": _atomic(Op.ATOMIC_MIN, Kind.SINT),
    "OpAtomicUMin": _atomic(Op.ATOMIC_MIN, Kind.UINT),
    "OpAtomicSMax": _atomic(Op.ATOMIC_MAX, Kind.SINT),
    "OpAtomicUMax": _atomic(Op.ATOMIC_MAX, Kind.UINT),
    "OpAtomicFAddEXT": _atomic(Op.ATOMIC_ADD),
    "OpAtomicFMinEXT": _atomic(Op.ATOMIC_MIN),
    "OpAtomicFMaxEXT": _atomic(Op.ATOMIC_MAX),
    "OpAtomicAnd": _atomic(Op.ATOMIC_AND),
    "OpAtomicOr": _atomic(Op.ATOMIC_OR),
    "OpAtomicXor": _atomic(Op.ATOMIC_XOR),
}
