"""Lifts extended instructions: all of GLSL.std.450. Sets that carry no meaning are skipped."""

import math
from dataclasses import replace

from shadercc.ir.features import Feature
from shadercc.ir.nodes import Printf
from shadercc.ir.ops import Op
from shadercc.ir.types import FLOAT, INT, UINT, VOID, Kind, Value, Vector
from shadercc.ir.values import Constant, Storage
from shadercc.lift.frame import Frame, Handler
from shadercc.lift.instructions.operations import bit_position, integer, plain
from shadercc.lift.rules.signatures import EXTENDED_SIGNATURES
from shadercc.spirv.grammar import extended_set
from shadercc.spirv.module import Instruction

_FIRST = 2  # the first operand follows the set and the instruction's number
_DEBUG_SETS = ("DebugInfo", "OpenCL.DebugInfo.100", "NonSemantic.")


def _with_output(op: Op) -> Handler:
    """Makes the handler of Modf or Frexp, which give their second result through a pointer or in a struct."""

    def lift(frame: Frame, instruction: Instruction) -> Value:
        value = frame.value(instruction.words[_FIRST])
        frame.require_like(value.type, "float[n]", "the operand")
        output_type = value.type if op is Op.MODF else value.type.with_scalar(INT)
        first, second = frame.with_output(op, value.type, output_type, value)
        if len(instruction.words) == _FIRST + 1:
            pair = frame.result_type()
            return frame.construct(pair, [first, frame.convert(second, pair.part(1).scalar)])
        pointer = frame.pointer(instruction.words[-1])
        frame.require_like(
            pointer.type, f"{'float' if op is Op.MODF else 'int'}[{value.type.count}]", "the output"
        )
        second = frame.convert(second, pointer.type.scalar)
        frame.store(frame.place(frame.writable(pointer)), second)
        return first

    return lift


def _ldexp(frame: Frame, _: Instruction) -> Value:
    value, exponent = frame.operands(_FIRST)
    return frame.op(Op.LDEXP, value, frame.convert(frame.as_kind(exponent, Kind.SINT), INT))


def _is_finite_constant(value: Value) -> bool:
    return isinstance(value, Constant) and all(math.isfinite(each.number) for each in value.components())


def _nan_clamp(frame: Frame, _: Instruction) -> Value:
    value, low, high = frame.operands(_FIRST)
    if all(map(_is_finite_constant, (low, high))):
        return frame.op(Op.NAN_CLAMP, value, low, high)
    return frame.op(Op.NAN_MIN, frame.op(Op.NAN_MAX, value, low), high)


def _pack(op: Op) -> Handler:
    return lambda frame, _: frame.bitcast(frame.emit(op, UINT, *frame.operands(_FIRST)), frame.result_type())


def _unpack(op: Op) -> Handler:
    return lambda frame, _: frame.emit(op, frame.result_type(), frame.unsigned(*frame.operands(_FIRST)))


def _bitcast(frame: Frame, instruction: Instruction) -> Value:
    return frame.bitcast(frame.value(instruction.words[_FIRST]), frame.result_type())


def _interpolate(op: Op) -> Handler:
    def lift(frame: Frame, instruction: Instruction) -> Value:
        component = FLOAT if op is Op.INTERPOLATE_AT_OFFSET else INT
        args = [frame.convert(each, component) for each in frame.operands(_FIRST + 1)]
        pointer = frame.pointer(instruction.words[_FIRST])
        if pointer.root.storage is not Storage.INPUT:
            raise instruction.error(
                "only an input can be interpolated; run spirv-opt --legalize-hlsl on HLSL"
            )
        whole = replace(pointer, path=pointer.path[:-1])
        if pointer.path and isinstance(whole.type, Vector):  # targets interpolate whole vectors only
            return frame.extract(frame.emit(op, whole.type, frame.place(whole), *args), pointer.path[-1])
        return frame.emit(op, pointer.type, frame.place(pointer), *args)

    return lift


_PLAIN = {
    "Round": Op.ROUND,
    "RoundEven": Op.ROUND_EVEN,
    "Trunc": Op.TRUNC,
    "FAbs": Op.ABS,
    "FSign": Op.SIGN,
    "Floor": Op.FLOOR,
    "Ceil": Op.CEIL,
    "Fract": Op.FRACT,
    "Radians": Op.RADIANS,
    "Degrees": Op.DEGREES,
    "Sin": Op.SIN,
    "Cos": Op.COS,
    "Tan": Op.TAN,
    "Asin": Op.ASIN,
    "Acos": Op.ACOS,
    "Atan": Op.ATAN,
    "Sinh": Op.SINH,
    "Cosh": Op.COSH,
    "Tanh": Op.TANH,
    "Asinh": Op.ASINH,
    "Acosh": Op.ACOSH,
    "Atanh": Op.ATANH,
    "Atan2": Op.ATAN2,
    "Pow": Op.POW,
    "Exp": Op.EXP,
    "Log": Op.LOG,
    "Exp2": Op.EXP2,
    "Log2": Op.LOG2,
    "Sqrt": Op.SQRT,
    "InverseSqrt": Op.INVERSE_SQRT,
    "Determinant": Op.DETERMINANT,
    "MatrixInverse": Op.INVERSE,
    "FMin": Op.MIN,
    "FMax": Op.MAX,
    "FClamp": Op.CLAMP,
    "NMin": Op.NAN_MIN,
    "NMax": Op.NAN_MAX,
    "FMix": Op.MIX,
    "Step": Op.STEP,
    "SmoothStep": Op.SMOOTH_STEP,
    "Fma": Op.FMA,
    "Length": Op.LENGTH,
    "Distance": Op.DISTANCE,
    "Cross": Op.CROSS,
    "Normalize": Op.NORMALIZE,
    "FaceForward": Op.FACE_FORWARD,
    "Reflect": Op.REFLECT,
    "Refract": Op.REFRACT,
}
_BOUNDS = {"Min": Op.MIN, "Max": Op.MAX, "Clamp": Op.CLAMP}
_PACKINGS = {
    "Snorm4x8": (Op.PACK_SNORM_4X8, Op.UNPACK_SNORM_4X8),
    "Unorm4x8": (Op.PACK_UNORM_4X8, Op.UNPACK_UNORM_4X8),
    "Snorm2x16": (Op.PACK_SNORM_2X16, Op.UNPACK_SNORM_2X16),
    "Unorm2x16": (Op.PACK_UNORM_2X16, Op.UNPACK_UNORM_2X16),
    "Half2x16": (Op.PACK_HALF_2X16, Op.UNPACK_HALF_2X16),
}

GLSL_STD_450: dict[str, Handler] = {
    **{name: plain(op, _FIRST) for name, op in _PLAIN.items()},
    **{f"S{name}": integer(op, Kind.SINT, _FIRST) for name, op in _BOUNDS.items()},
    **{f"U{name}": integer(op, Kind.UINT, _FIRST) for name, op in _BOUNDS.items()},
    **{f"Pack{name}": _pack(op) for name, (op, _) in _PACKINGS.items()},
    **{f"Unpack{name}": _unpack(op) for name, (_, op) in _PACKINGS.items()},
    "PackDouble2x32": _bitcast,
    "UnpackDouble2x32": _bitcast,
    "SAbs": integer(Op.ABS, Kind.SINT, _FIRST),
    "SSign": integer(Op.SIGN, Kind.SINT, _FIRST),
    "NClamp": _nan_clamp,
    "Modf": _with_output(Op.MODF),
    "ModfStruct": _with_output(Op.MODF),
    "Frexp": _with_output(Op.FREXP),
    "FrexpStruct": _with_output(Op.FREXP),
    "Ldexp": _ldexp,
    "FindILsb": bit_position(Op.FIND_LSB, None, _FIRST),
    "FindSMsb": bit_position(Op.FIND_MSB, Kind.SINT, _FIRST),
    "FindUMsb": bit_position(Op.FIND_MSB, Kind.UINT, _FIRST),
    "InterpolateAtCentroid": _interpolate(Op.INTERPOLATE_AT_CENTROID),
    "InterpolateAtSample": _interpolate(Op.INTERPOLATE_AT_SAMPLE),
    "InterpolateAtOffset": _interpolate(Op.INTERPOLATE_AT_OFFSET),
}


def _printf(frame: Frame, instruction: Instruction) -> None:
    if len(instruction.words) == _FIRST:
        raise instruction.error("a debug printf lacks its format")
    text = frame.index.string(instruction.words[_FIRST], instruction, "OpString")
    args = frame.operands(_FIRST + 1)
    for each in args:
        frame.require_like(each.type, "T[n]", "a printed value")
    frame.add(Printf(VOID, Op.PRINTF, args, instruction, format=text))


def _extended(frame: Frame, instruction: Instruction) -> Value | None:
    set_name = frame.index.string(instruction.words[0], instruction, "OpExtInstImport")
    if set_name == "NonSemantic.DebugPrintf":
        frame.shader.note(Feature.PRINTF, instruction)
        _printf(frame, instruction)
    if set_name.startswith(_DEBUG_SETS):
        return None
    entry = extended_set(set_name).by_number.get(instruction.words[1])
    name = entry.name if entry else str(instruction.words[1])
    if set_name != "GLSL.std.450" or name not in GLSL_STD_450:
        raise instruction.unsupported(f"{name} of {set_name} is not translated; only 'spirv' keeps it")
    frame.check_types(name, EXTENDED_SIGNATURES[name], instruction.words[_FIRST:])
    return GLSL_STD_450[name](frame, instruction)


EXTENDED: dict[str, Handler] = {"OpExtInst": _extended, "OpExtInstWithForwardRefsKHR": _extended}
