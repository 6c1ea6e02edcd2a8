"""Lifts arithmetic, logic and conversions. The opcode's signedness becomes the operands' type."""

import math

from shadercc.ir.ops import Op
from shadercc.ir.types import INT, VOID, Kind, Scalar, Type, Value, vector
from shadercc.ir.values import Constant, zero
from shadercc.lift.frame import Frame, Handler
from shadercc.spirv.module import Instruction


def plain(op: Op, start: int = 0) -> Handler:
    return lambda frame, _: frame.emit(op, frame.result_type(), *frame.operands(start))


def integer(op: Op, kind: Kind | None = None, start: int = 0, typed: int = 3) -> Handler:
    """Casts the first `typed` operands to `kind`; to the result's, where the sign makes no difference."""

    def lift(frame: Frame, _: Instruction) -> Value:
        result = frame.result_type()
        type = result.with_kind(kind or result.kind)
        args = [
            frame.bitcast(arg, type) if at < typed else arg for at, arg in enumerate(frame.operands(start))
        ]
        return frame.bitcast(frame.emit(op, type, *args), result)

    return lift


def bit_position(op: Op, kind: Kind | None = None, start: int = 0) -> Handler:
    def lift(frame: Frame, _: Instruction) -> Value:
        (value,) = frame.operands(start)
        found = frame.emit(op, value.type.with_scalar(INT), frame.as_kind(value, kind or value.type.kind))
        return frame.convert(found, frame.result_type().scalar)

    return lift


def _compare_integers(op: Op, kind: Kind | None = None) -> Handler:
    def lift(frame: Frame, _: Instruction) -> Value:
        left, right = frame.operands()
        common = kind or (right if isinstance(left, Constant) else left).type.kind
        return frame.test(op, frame.as_kind(left, common), frame.as_kind(right, common))

    return lift


def _or_unordered(op: Op, negated: bool = False) -> Handler:
    """Makes the handler of an unordered comparison.

    It tests for NaN, because drivers fold `!(a >= b)` into `a < b`.
    """

    def lift(frame: Frame, _: Instruction) -> Value:
        operands = frame.operands()
        result = frame.test(op, *operands)
        for operand in dict.fromkeys(operands):
            if not isinstance(operand, Constant) or any(
                math.isnan(each.number) for each in operand.components()
            ):
                result = frame.op(Op.OR, result, frame.test(Op.IS_NAN, operand))
        return frame.negate(result) if negated else result

    return lift


def _convert(source: Kind, target: Kind) -> Handler:
    def lift(frame: Frame, instruction: Instruction) -> Value:
        result = frame.result_type()
        value = frame.as_kind(frame.value(instruction.words[0]), source)
        return frame.bitcast(frame.convert(value, result.scalar.with_kind(target)), result)

    return lift


def same_bits(frame: Frame, found: Type, wanted: Type) -> None:
    if found.width * found.count != wanted.width * wanted.count:
        raise frame.instruction.error(f"{frame.instruction.name} cannot give the bits of {found} as {wanted}")


def _bitcast(frame: Frame, instruction: Instruction) -> Value:
    value, type = frame.value(instruction.words[0]), frame.result_type()
    same_bits(frame, value.type, type)
    if isinstance(type, Scalar) or value.type.count in (1, type.count):
        return frame.bitcast(value, type)
    # Two vectors of different lengths: each wide component is a pair of narrow ones.
    if type.count > value.type.count:
        return frame.vector([frame.bitcast(each, vector(type.scalar, 2)) for each in frame.components(value)])
    return frame.vector([frame.bitcast(frame.swizzle(value, (at, at + 1)), type.scalar) for at in (0, 2)])


def _with_carry(op: Op) -> Handler:
    def lift(frame: Frame, _: Instruction) -> Value:
        left, right = frame.operands()
        result = frame.op(op, left, right)
        wrapped = frame.test(Op.LT, result, left) if op is Op.ADD else frame.test(Op.LT, left, right)
        return frame.construct(frame.result_type(), [result, frame.convert(wrapped, result.type.scalar)])

    return lift


def _multiply_extended(kind: Kind) -> Handler:
    def lift(frame: Frame, _: Instruction) -> Value:
        left, right = (frame.as_kind(each, kind) for each in frame.operands())
        high, low, pair = frame.local(left.type, "high"), frame.local(left.type, "low"), frame.result_type()
        frame.emit(Op.MUL_EXTENDED, VOID, left, right, high, low)
        return frame.construct(pair, [frame.bitcast(frame.load(each), pair.part(0)) for each in (low, high)])

    return lift


_PLAIN = {
    "OpFNegate": Op.NEG,
    "OpFAdd": Op.ADD,
    "OpFSub": Op.SUB,
    "OpFMul": Op.MUL,
    "OpFDiv": Op.DIV,
    "OpFRem": Op.REM,
    "OpFMod": Op.MOD,
    "OpVectorTimesScalar": Op.MUL,
    "OpMatrixTimesScalar": Op.MUL,
    "OpVectorTimesMatrix": Op.MATMUL,
    "OpMatrixTimesVector": Op.MATMUL,
    "OpMatrixTimesMatrix": Op.MATMUL,
    "OpOuterProduct": Op.OUTER_PRODUCT,
    "OpTranspose": Op.TRANSPOSE,
    "OpDot": Op.DOT,
    "OpQuantizeToF16": Op.QUANTIZE_F16,
    "OpAny": Op.ANY,
    "OpAll": Op.ALL,
    "OpIsNan": Op.IS_NAN,
    "OpIsInf": Op.IS_INF,
    "OpLogicalEqual": Op.EQ,
    "OpLogicalNotEqual": Op.NE,
    "OpLogicalOr": Op.OR,
    "OpLogicalAnd": Op.AND,
    "OpLogicalNot": Op.NOT,
    "OpFOrdEqual": Op.EQ,
    "OpFUnordNotEqual": Op.NE,
    "OpFOrdLessThan": Op.LT,
    "OpFOrdLessThanEqual": Op.LE,
    "OpFOrdGreaterThan": Op.GT,
    "OpFOrdGreaterThanEqual": Op.GE,
    "OpDPdx": Op.DDX,
    "OpDPdy": Op.DDY,
    "OpFwidth": Op.FWIDTH,
    "OpDPdxFine": Op.DDX_FINE,
    "OpDPdyFine": Op.DDY_FINE,
    "OpFwidthFine": Op.FWIDTH_FINE,
    "OpDPdxCoarse": Op.DDX_COARSE,
    "OpDPdyCoarse": Op.DDY_COARSE,
    "OpFwidthCoarse": Op.FWIDTH_COARSE,
    "OpIsHelperInvocationEXT": Op.IS_HELPER,
}
_ORDERINGS = {"LessThan": Op.LT, "LessThanEqual": Op.LE, "GreaterThan": Op.GT, "GreaterThanEqual": Op.GE}

OPERATIONS: dict[str, Handler] = {
    **{name: plain(op) for name, op in _PLAIN.items()},
    **{f"OpS{name}": _compare_integers(op, Kind.SINT) for name, op in _ORDERINGS.items()},
    **{f"OpU{name}": _compare_integers(op, Kind.UINT) for name, op in _ORDERINGS.items()},
    "OpIEqual": _compare_integers(Op.EQ),
    "OpINotEqual": _compare_integers(Op.NE),
    **{f"OpFUnord{name}": _or_unordered(op) for name, op in _ORDERINGS.items()},
    "OpFUnordEqual": _or_unordered(Op.EQ),
    "OpFOrdNotEqual": _or_unordered(Op.EQ, negated=True),
    "OpSNegate": integer(Op.NEG, Kind.SINT),
    "OpIAdd": integer(Op.ADD),
    "OpISub": integer(Op.SUB),
    "OpIMul": integer(Op.MUL),
    "OpUDiv": integer(Op.DIV, Kind.UINT),
    "OpSDiv": integer(Op.DIV, Kind.SINT),
    "OpUMod": integer(Op.REM, Kind.UINT),
    "OpSRem": integer(Op.REM, Kind.SINT),
    "OpSMod": integer(Op.MOD, Kind.SINT),
    "OpIAddCarry": _with_carry(Op.ADD),
    "OpISubBorrow": _with_carry(Op.SUB),
    "OpUMulExtended": _multiply_extended(Kind.UINT),
    "OpSMulExtended": _multiply_extended(Kind.SINT),
    "OpNot": integer(Op.BIT_NOT),
    "OpBitwiseAnd": integer(Op.BIT_AND),
    "OpBitwiseOr": integer(Op.BIT_OR),
    "OpBitwiseXor": integer(Op.BIT_XOR),
    "OpShiftLeftLogical": integer(Op.SHL, typed=1),
    "OpShiftRightLogical": integer(Op.SHR, Kind.UINT, typed=1),
    "OpShiftRightArithmetic": integer(Op.SHR, Kind.SINT, typed=1),
    "OpBitReverse": integer(Op.BIT_REVERSE),
    "OpBitCount": bit_position(Op.BIT_COUNT),
    "OpBitFieldInsert": integer(Op.BIT_INSERT, typed=2),
    "OpBitFieldSExtract": integer(Op.BIT_EXTRACT, Kind.SINT, typed=1),
    "OpBitFieldUExtract": integer(Op.BIT_EXTRACT, Kind.UINT, typed=1),
    "OpConvertFToU": _convert(Kind.FLOAT, Kind.UINT),
    "OpConvertFToS": _convert(Kind.FLOAT, Kind.SINT),
    "OpConvertUToF": _convert(Kind.UINT, Kind.FLOAT),
    "OpConvertSToF": _convert(Kind.SINT, Kind.FLOAT),
    "OpUConvert": _convert(Kind.UINT, Kind.UINT),
    "OpSConvert": _convert(Kind.SINT, Kind.SINT),
    "OpFConvert": _convert(Kind.FLOAT, Kind.FLOAT),
    "OpBitcast": _bitcast,
    "OpExpectKHR": lambda frame, hint: frame.value(hint.words[0]),
    **dict.fromkeys(("OpAssumeTrueKHR", "OpLifetimeStart", "OpLifetimeStop"), lambda _, __: None),
    "OpUndef": lambda frame, _: zero(frame.result_type()),
    "OpDemoteToHelperInvocation": lambda frame, _: frame.emit(Op.DEMOTE, VOID),
}
