"""Works out the least and the greatest number that each value can hold.

A range covers all the components of a vector or an array, and all that is ever stored in a variable. An
unsigned integer counts as the signed one with its bits, so a range that reaches below zero has wrapped.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from shadercc.ir.nodes import Call, Function, Node, is_place, root, walk
from shadercc.ir.ops import COMPARISONS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.types import Kind, Struct, Type, Value, innermost
from shadercc.ir.values import READ_ONLY_STORAGES, Constant, Variable
from shadercc.spirv.numbers import to_signed

_ROUNDS_BEFORE_WIDENING = 3
_ROUNDING = 1e-6  # of float arithmetic, with room to spare
_MOVES = frozenset({Op.CONSTRUCT, Op.SELECT, Op.EXTRACT, Op.SWIZZLE, Op.COPY})


class Range(NamedTuple):
    low: float
    high: float

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)

    @property
    def magnitude(self) -> float:
        return max(-self.low, self.high)


ANY, NATURAL, EMPTY = Range(-math.inf, math.inf), Range(0, math.inf), Range(math.inf, -math.inf)
TRUE, FALSE, EITHER = Range(1, 1), Range(0, 0), Range(0, 1)


def union(ranges: Iterable[Range]) -> Range:
    low, high = EMPTY
    for each in ranges:
        low, high = min(low, each.low), max(high, each.high)
    return Range(low, high)


def signed_number(value: Constant) -> float:
    return to_signed(value.bits, value.type.width) if value.type.is_integer else value.number


def _of_constant(value: Constant) -> Range:
    if value.parts:
        return union(map(_of_constant, set(value.parts)))
    number = signed_number(value) if value.bits else 0
    return Range(number, number) if math.isfinite(number) else ANY


class Ranges:
    """The ranges of one shader. Without `may_wrap`, integers with no known bound are taken to be small."""

    def __init__(self, shader: Shader, may_wrap: bool = True) -> None:
        self._may_wrap = may_wrap
        self._held: dict[Value | Function, Range] = {}  # by variables, parameters and results
        self._known: dict[Value, Range] = {}
        self._is_settled = False
        flows = [each for function in shader.functions for each in self._flows(function)]
        flows += [(each, each.initializer) for each in shader.globals if each.initializer]
        self._settle(flows)
        self._is_settled = True  # what nothing has reached may now hold anything
        self._settle(flows)

    def _flows(self, function: Function) -> list[tuple[Value | Function, Value | None]]:
        """Lists what goes where. None stands for any value."""
        flows: list[tuple[Value | Function, Value | None]] = []
        for node in walk(function.body):
            if node.op is Op.STORE:
                flows.append((root(node.args[0]), node.args[1]))
            elif node.op is Op.RETURN:
                flows += [(function, each) for each in node.args]
            elif isinstance(node, Call):
                for parameter, arg in zip(node.function.parameters, node.args, strict=True):
                    flows += (
                        [(parameter, root(arg)), (root(arg), parameter)]
                        if is_place(arg)
                        else [(parameter, arg)]
                    )
            elif node.op is not Op.LOAD and node.op is not Op.ACCESS:
                flows += [(root(each), None) for each in node.args if is_place(each)]
        return flows

    def _settle(self, flows: list[tuple[Value | Function, Value | None]]) -> None:
        rounds, is_changing = 0, True
        while is_changing:
            rounds, is_changing = rounds + 1, False
            self._known.clear()
            for holder, value in flows:
                old = self._held.get(holder, EMPTY)
                new = union((old, self.of(value) if value else ANY))
                if new != old:
                    if rounds > _ROUNDS_BEFORE_WIDENING and old != EMPTY:
                        new = Range(
                            -math.inf if new.low < old.low else old.low,
                            math.inf if new.high > old.high else old.high,
                        )
                    self._held[holder], is_changing = new, True

    def fix(self, variable: Variable, held: Range) -> None:
        """Gives a new variable its range."""
        self._held[variable] = held
        self._known.clear()

    def inherit(self, replacement: Value, node: Node) -> None:
        if isinstance(replacement, Node):
            self._known[replacement] = self.of(node)

    def of(self, value: Value) -> Range:
        if not isinstance(value, Node | Constant):
            return self._of_holder(value)
        if value not in self._known:
            self._known[value] = (
                self.computed(value, self.of) if isinstance(value, Node) else _of_constant(value)
            )
        return self._known[value]

    def _of_holder(self, holder: Value | Function) -> Range:
        if isinstance(holder, Variable) and holder.storage in READ_ONLY_STORAGES:
            return NATURAL if holder.supplies.startswith("texture") else self._of_type(holder.type)
        return self._held.get(holder, ANY if self._is_settled else EMPTY)

    def _of_type(self, type: Type) -> Range:
        kind = innermost(type).kind
        return EITHER if kind is Kind.BOOL else NATURAL if kind is Kind.UINT and not self._may_wrap else ANY

    def computed(self, node: Node, of: Callable[[Value], Range]) -> Range:
        """Computes a node's range, given those of its operands and variables."""
        op = node.op
        if op is Op.LOAD:
            variable = root(node.args[0])
            is_mixed = variable.storage in READ_ONLY_STORAGES and isinstance(innermost(variable.type), Struct)
            return self._of_type(node.type) if is_mixed else of(variable)
        if isinstance(node, Call):
            return self._of_holder(node.function)
        if op in _MOVES:
            return union(
                map(
                    of, node.args[1:] if op is Op.SELECT else node.args[:1] if op is Op.EXTRACT else node.args
                )
            )
        if op not in _RULES:
            return EITHER if node.type.kind is Kind.BOOL else ANY
        args = [of(each) for each in node.args]
        if any(each.low > each.high for each in args):
            return EMPTY
        if node.args[0].type.kind is Kind.UINT and op in _DEPEND_ON_SIGN and any(e.low < 0 for e in args):
            return _of_wrapped(node, args)
        return self._as_held(node, _RULES[op](node, *args))

    def _as_held(self, node: Node, exact: Range) -> Range:
        if node.op not in (Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.NEG, Op.SHL, Op.ABS, Op.CONVERT):
            return exact
        low, high = exact
        if not node.type.is_integer:
            return Range(low - abs(low) * _ROUNDING, high + abs(high) * _ROUNDING)
        if self._may_wrap or exact.is_finite:
            return exact if low >= -(2**31) and high < 2**31 else ANY
        return exact


def _of_wrapped(node: Node, args: Sequence[Range]) -> Range:
    if node.op in COMPARISONS:
        return EITHER
    if node.op is Op.MIN and args[0].low >= 0:
        return Range(0, args[0].high)
    if node.op in (Op.MIN, Op.CLAMP, Op.REM) and args[-1].low >= (node.op is Op.REM):
        return Range(0, args[-1].high - (node.op is Op.REM))
    if node.op is Op.SHR and args[1].low >= 1:
        return Range(0, 2 ** (32 - min(args[1].low, 32)) - 1)
    return NATURAL if node.type.kind is Kind.FLOAT else ANY


def product(a: Range, b: Range) -> Range:
    corners = [x * y if x and y else 0 for x in a for y in b]
    return Range(min(corners), max(corners))


def powers_of_two(exponent: Range) -> Range:
    return Range(2 ** min(max(exponent.low, 0), 31), 2 ** min(max(exponent.high, 0), 31))


def _whole(round_to: Callable[[float], float], a: Range) -> Range:
    low, high = (round_to(each) if math.isfinite(each) else each for each in a)
    return Range(low, high)


def _divided(a: Range, b: Range) -> Range:
    return Range(a.low / (b.low if a.low < 0 else b.high), a.high / (b.low if a.high > 0 else b.high))


def _quotient(node: Node, a: Range, b: Range) -> Range:
    if not node.type.is_integer:
        return _divided(a, b) if b.low > 0 and b.is_finite else ANY
    if b.low < 0:
        return Range(-a.magnitude, a.magnitude)
    return _whole(math.trunc, _divided(a, Range(max(b.low, 1), min(max(b.high, 1), 2**31))))


def _remainder(node: Node, a: Range, b: Range) -> Range:
    if not node.type.is_integer:
        return ANY
    most = max(b.magnitude - 1, 0)
    return Range(0 if (b if node.op is Op.MOD else a).low >= 0 else -most, most)


def _masked(_: Node, a: Range, b: Range) -> Range:
    highs = [each.high for each in (a, b) if each.low >= 0]
    return Range(0, min(highs)) if highs else ANY


def _merged(_: Node, a: Range, b: Range) -> Range:
    return Range(0, a.high + b.high) if min(a.low, b.low) >= 0 else ANY


def _converted(node: Node, a: Range) -> Range:
    if not node.type.is_integer:
        return a
    low, high = _whole(math.trunc, a)
    return Range(max(low, 0), max(high, 0)) if node.type.kind is Kind.UINT else Range(low, high)


def _compared(node: Node, a: Range, b: Range) -> Range:
    if node.args[0].type.kind is Kind.FLOAT and not (a.is_finite and b.is_finite):  # it may be a NaN
        return EITHER
    if node.op in (Op.GT, Op.GE):
        a, b = b, a
    if node.op in (Op.LT, Op.GT):
        return Range(a.high < b.low, a.low < b.high)
    if node.op in (Op.LE, Op.GE):
        return Range(a.high <= b.low, a.low <= b.high)
    equal = Range(a.low == a.high == b.low == b.high, a.low <= b.high and b.low <= a.high)
    return equal if node.op is Op.EQ else _negated(node, equal)


def _negated(_: Node, a: Range) -> Range:
    return Range(1 - min(a.high, 1), 1 - max(a.low, 0))


def _least(_: Node, a: Range, b: Range) -> Range:
    return Range(min(a.low, b.low), min(a.high, b.high))


def _greatest(_: Node, a: Range, b: Range) -> Range:
    return Range(max(a.low, b.low), max(a.high, b.high))


def _to_whole(_: Node, a: Range) -> Range:
    return Range(_whole(math.floor, a).low, _whole(math.ceil, a).high)


_DEPEND_ON_SIGN = frozenset(
    {Op.DIV, Op.REM, Op.SHR, Op.MIN, Op.MAX, Op.CLAMP, Op.CONVERT, Op.LT, Op.LE, Op.GT, Op.GE}
)
_RULES: dict[Op, Callable[..., Range]] = {
    Op.ADD: lambda _, a, b: Range(a.low + b.low, a.high + b.high),
    Op.SUB: lambda _, a, b: Range(a.low - b.high, a.high - b.low),
    Op.NEG: lambda _, a: Range(-a.high, -a.low),
    Op.MUL: lambda _, a, b: product(a, b),
    Op.DIV: _quotient,
    Op.REM: _remainder,
    Op.MOD: _remainder,
    Op.SHL: lambda _, a, b: product(a, powers_of_two(b)),
    Op.SHR: lambda _, a, b: _whole(math.floor, _divided(a, powers_of_two(b))),
    Op.BIT_AND: _masked,
    Op.BIT_OR: _merged,
    Op.BIT_XOR: _merged,
    Op.MIN: _least,
    Op.MAX: _greatest,
    Op.AND: _least,
    Op.OR: _greatest,
    Op.NOT: _negated,
    Op.CLAMP: lambda node, a, low, high: _least(node, _greatest(node, a, low), high),
    Op.ABS: lambda _, a: Range(max(a.low, -a.high, 0), a.magnitude),
    Op.SIGN: lambda _, a: Range(-1, 1),
    Op.FRACT: lambda _, a: Range(0, 1),
    Op.CONVERT: _converted,
    Op.BITCAST: lambda node, a: a if node.type.is_integer and node.args[0].type.is_integer else ANY,
    **dict.fromkeys((Op.FLOOR, Op.CEIL, Op.TRUNC, Op.ROUND, Op.ROUND_EVEN), _to_whole),
    **dict.fromkeys(COMPARISONS, _compared),
}
