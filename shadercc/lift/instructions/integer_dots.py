"""Lifts integer dot products, as the multiplications and additions that define them."""

from functools import reduce

from shadercc.ir.ops import Op
from shadercc.ir.types import INT, Kind, Scalar, Type, Value
from shadercc.ir.values import constant
from shadercc.lift.frame import Frame, Handler
from shadercc.spirv.module import Instruction


def _widened(frame: Frame, value: Value, kind: Kind, type: Type) -> list[Value]:
    value = frame.as_kind(value, kind)
    if isinstance(value.type, Scalar):  # four bytes in a word
        fields = ((constant(INT, at), constant(INT, 8)) for at in range(0, 32, 8))
        parts = [frame.emit(Op.BIT_EXTRACT, value.type, value, *each) for each in fields]
    else:
        parts = frame.components(value)
    return [frame.bitcast(frame.convert(each, type.with_kind(kind)), type) for each in parts]


def _saturated_sum(frame: Frame, left: Value, right: Value) -> Value:
    total, width = frame.op(Op.ADD, left, right), left.type.width
    if left.type.kind is Kind.UINT:
        return frame.select(frame.test(Op.LT, total, left), -1, total)
    is_down = frame.test(Op.LT, right, 0)
    limit = frame.select(is_down, constant(left.type, 1 << width - 1), (1 << width - 1) - 1)
    return frame.select(frame.test(Op.NE, frame.test(Op.LT, total, left), is_down), limit, total)


def _dot(left: Kind, right: Kind) -> Handler:
    def lift(frame: Frame, instruction: Instruction) -> Value:
        type = frame.result_type().with_kind(left)
        first, second = map(frame.value, instruction.words[:2])
        if first.type.count == 1:
            frame.require_like(first.type, "int:32", "a packed operand")
        pairs = zip(_widened(frame, first, left, type), _widened(frame, second, right, type), strict=True)
        total = reduce(lambda a, b: frame.op(Op.ADD, a, b), (frame.op(Op.MUL, *each) for each in pairs))
        if "AccSat" in instruction.name:
            total = _saturated_sum(frame, total, frame.bitcast(frame.value(instruction.words[2]), type))
        return frame.bitcast(total, frame.result_type())

    return lift


_KINDS = {"S": (Kind.SINT, Kind.SINT), "U": (Kind.UINT, Kind.UINT), "SU": (Kind.SINT, Kind.UINT)}
INTEGER_DOTS = {f"Op{name}Dot{end}": _dot(*kinds) for name, kinds in _KINDS.items() for end in ("", "AccSat")}
