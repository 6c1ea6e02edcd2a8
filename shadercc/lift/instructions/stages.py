"""Lifts instructions that end an invocation, or belong to one stage: geometry, meshes, interlock, clocks."""

from shadercc.ir.features import Feature
from shadercc.ir.ops import Op
from shadercc.ir.types import INT, UVEC2, VOID, Value
from shadercc.ir.values import Storage, constant
from shadercc.lift.frame import Frame, Handler
from shadercc.lift.instructions.operations import same_bits
from shadercc.lift.instructions.synchronisation import scope
from shadercc.spirv.module import Instruction


def _to_stream(op: Op) -> Handler:
    def lift(frame: Frame, instruction: Instruction) -> Value:
        stream = frame.number(instruction.words[0], "a stream") if instruction.words else 0
        if stream:
            frame.shader.note(Feature.STREAMS, instruction)
        return frame.emit(op, VOID, constant(INT, stream))

    return lift


def _set_mesh_outputs(frame: Frame, _: Instruction) -> Value:
    return frame.emit(Op.SET_MESH_OUTPUTS, VOID, *map(frame.unsigned, frame.operands()))


def _emit_mesh_tasks(frame: Frame, instruction: Instruction) -> Value:
    counts = [frame.unsigned(frame.value(id)) for id in instruction.words[:3]]
    payload = [frame.whole(id, Storage.TASK_PAYLOAD) for id in instruction.words[3:]]
    return frame.emit(Op.EMIT_MESH_TASKS, VOID, *counts, *payload)


def _clock(frame: Frame, instruction: Instruction) -> Value:
    frame.shader.note(Feature.CLOCK, instruction)
    op = Op.SUBGROUP_CLOCK if scope(frame, instruction.words[0]) == "subgroup" else Op.DEVICE_CLOCK
    same_bits(frame, UVEC2, frame.result_type())
    return frame.bitcast(frame.emit(op, UVEC2), frame.result_type())


def _return(frame: Frame, _: Instruction) -> Value:
    values = frame.operands()
    frame.require(values[0].type if values else VOID, frame.returns, "the value")
    return frame.emit(Op.RETURN, VOID, *values)


def statement(op: Op) -> Handler:
    return lambda frame, _: frame.emit(op, VOID, *frame.operands())


STAGES: dict[str, Handler] = {
    "OpReturn": _return,
    "OpReturnValue": _return,
    "OpKill": statement(Op.KILL),
    "OpTerminateInvocation": statement(Op.KILL),
    "OpUnreachable": statement(Op.UNREACHABLE),
    **dict.fromkeys(("OpEmitVertex", "OpEmitStreamVertex"), _to_stream(Op.EMIT_VERTEX)),
    **dict.fromkeys(("OpEndPrimitive", "OpEndStreamPrimitive"), _to_stream(Op.END_PRIMITIVE)),
    "OpSetMeshOutputsEXT": _set_mesh_outputs,
    "OpEmitMeshTasksEXT": _emit_mesh_tasks,
    "OpBeginInvocationInterlockEXT": statement(Op.BEGIN_INTERLOCK),
    "OpEndInvocationInterlockEXT": statement(Op.END_INTERLOCK),
    "OpReadClockKHR": _clock,
}
