"""Lifts the instructions of ray-tracing stages and ray queries."""

import re

from shadercc.ir.features import Feature
from shadercc.ir.nodes import RayProperty
from shadercc.ir.ops import Op
from shadercc.ir.types import (
    ACCELERATION_STRUCTURE,
    BOOL,
    RAY_QUERY,
    UINT,
    UVEC2,
    VOID,
    Kind,
    Value,
    with_innermost,
)
from shadercc.ir.values import Storage, constant
from shadercc.lift.frame import Frame, Handler
from shadercc.lift.instructions.operations import same_bits
from shadercc.lift.instructions.stages import statement
from shadercc.spirv.grammar import CORE
from shadercc.spirv.module import Instruction

_PROPERTY = re.compile(r"OpRayQueryGet(?:Intersection)?(\w+)KHR")


def _numbers(frame: Frame, start: int, end: int | None = None) -> list[Value]:
    values = map(frame.value, frame.instruction.words[start:end])
    return [frame.unsigned(each) if each.type.is_integer else each for each in values]


def _scene(frame: Frame, id: int) -> Value:
    if frame.index.definition(id, frame.instruction).name == "OpConvertUToAccelerationStructureKHR":
        return frame.value(id)
    pointer = frame.pointer(id)
    frame.require(pointer.type, ACCELERATION_STRUCTURE, "the scene")
    return frame.place(pointer)


def _payload(frame: Frame, instruction: Instruction, *storages: Storage) -> Value:
    """Finds the payload of an instruction. NVIDIA's instructions name it by its location."""
    id = instruction.words[-1]
    if instruction.name.endswith("NV"):
        location, declarations = frame.number(id, "a payload's location"), frame.declarations
        ids = (id for id, each in frame.index.globals.items() if declarations.storage(each) in storages)
        id = next(
            (id for id in ids if declarations.variable(id, instruction).varying.location == location), 0
        )
        if not id:
            cause = f"{instruction.name} names the location {location}, at which no variable is declared"
            raise instruction.unsupported(f"{cause}; only 'spirv' keeps it")
    return frame.whole(id, *storages)


def _trace(frame: Frame, instruction: Instruction) -> Value:
    numbers = _numbers(frame, 1, -1)
    payload = _payload(frame, instruction, Storage.RAY_PAYLOAD, Storage.INCOMING_RAY_PAYLOAD)
    return frame.emit(Op.TRACE_RAY, VOID, _scene(frame, instruction.words[0]), *numbers, payload)


def _call(frame: Frame, instruction: Instruction) -> Value:
    data = _payload(frame, instruction, Storage.CALLABLE_DATA, Storage.INCOMING_CALLABLE_DATA)
    return frame.emit(Op.EXECUTE_CALLABLE, VOID, *_numbers(frame, 0, 1), data)


def _ending_midway(op: Op) -> Handler:
    """Makes the handler of NVIDIA's form of a terminator, which does not end its block."""

    def lift(frame: Frame, _: Instruction) -> None:
        with frame.when(constant(BOOL, 1)):
            frame.emit(op, VOID)

    return lift


def _query(frame: Frame) -> Value:
    frame.shader.note(Feature.RAY_QUERIES, frame.instruction)
    pointer = frame.pointer(frame.instruction.words[0])
    frame.require(pointer.type, RAY_QUERY, "the query")
    return frame.place(pointer)


def _start(frame: Frame, instruction: Instruction) -> Value:
    numbers = _numbers(frame, 2)
    return frame.emit(Op.RAY_QUERY_START, VOID, _query(frame), _scene(frame, instruction.words[1]), *numbers)


def _on_query(op: Op) -> Handler:
    def lift(frame: Frame, instruction: Instruction) -> Value:
        numbers = _numbers(frame, 1)
        return frame.emit(op, BOOL if instruction.id else VOID, _query(frame), *numbers)

    return lift


def _property(frame: Frame, instruction: Instruction) -> Value:
    result, which = frame.result_type(), instruction.words[1:]
    committed = bool(frame.number(which[0], "the choice of an intersection")) if which else None
    type = with_innermost(result, UINT) if result.kind is Kind.SINT else result
    what = _PROPERTY.sub(r"\1", instruction.name)
    node = RayProperty(type, Op.RAY_QUERY_GET, [_query(frame)], instruction, what=what, committed=committed)
    return frame.bitcast(frame.add(node), result)


def _at_address(frame: Frame, instruction: Instruction) -> Value:
    frame.shader.note(Feature.DEVICE_ADDRESSES, instruction)
    address = frame.value(instruction.words[0])
    frame.require_like(address.type, "int[n]", "the address")
    same_bits(frame, address.type, UVEC2)
    return address


RAYS: dict[str, Handler] = {
    **dict.fromkeys(("OpTraceRayKHR", "OpTraceNV"), _trace),
    **dict.fromkeys(("OpExecuteCallableKHR", "OpExecuteCallableNV"), _call),
    "OpReportIntersectionKHR": lambda frame, _: frame.emit(Op.REPORT_INTERSECTION, BOOL, *_numbers(frame, 0)),
    "OpIgnoreIntersectionKHR": statement(Op.IGNORE_INTERSECTION),
    "OpTerminateRayKHR": statement(Op.TERMINATE_RAY),
    "OpIgnoreIntersectionNV": _ending_midway(Op.IGNORE_INTERSECTION),
    "OpTerminateRayNV": _ending_midway(Op.TERMINATE_RAY),
    "OpConvertUToAccelerationStructureKHR": _at_address,
    "OpRayQueryInitializeKHR": _start,
    "OpRayQueryProceedKHR": _on_query(Op.RAY_QUERY_PROCEED),
    "OpRayQueryTerminateKHR": _on_query(Op.RAY_QUERY_TERMINATE),
    "OpRayQueryGenerateIntersectionKHR": _on_query(Op.RAY_QUERY_GENERATE),
    "OpRayQueryConfirmIntersectionKHR": _on_query(Op.RAY_QUERY_CONFIRM),
    **dict.fromkeys(filter(_PROPERTY.fullmatch, CORE.by_name), _property),
}
