"""Writes integer operations with the four that the old versions have: +, -, * and / on signed integers.

    (n >> 4) & 3        low_bits(floor_quotient(n, 16), 4)

A device may hold integers in floats. So each result here is right both where integers have 32 bits and wrap,
and where they are exact only up to 2 to the 24th. Code that can be seen to need more than that is refused.
"""

import math
from collections.abc import Callable
from functools import partial

from shadercc.ir.builder import Builder
from shadercc.ir.departures import Departure
from shadercc.ir.nodes import Node
from shadercc.ir.ops import Op
from shadercc.ir.rewrite import Rule, Rules, rewrite
from shadercc.ir.shader import Shader
from shadercc.ir.types import FLOAT, INT, Kind, Value, Vector
from shadercc.ir.values import Constant, constant
from shadercc.passes.arithmetic.bit_polyfills import BIT_POLYFILLS
from shadercc.spirv.module import Instruction
from shadercc.targets.glsl.dialect import Dialect
from shadercc.targets.glsl.legacy.for_loops import LARGEST_INTEGER, counting
from shadercc.targets.glsl.legacy.ranges import Ranges, powers_of_two, product, signed_number

_LARGE_FACTOR = 1 << 16


def _needs_32_bits(shader: Shader, dialect: Dialect, origin: Instruction | None, what: str) -> None:
    cause = f"{what} needs 32-bit integers, and {dialect.target} may hold them in floats"
    shader.depart(Departure.WIDE_INTEGERS, origin, cause, "use a later version")


def lower_integers(shader: Shader, dialect: Dialect, others: Rules) -> None:
    """`others` are rules that share the walk, since each may build what the other lacks."""
    lowering = _Lowering(shader, dialect)
    rewrite(shader, *map(lowering.keeping_ranges, (others, BIT_POLYFILLS, lowering.rules())))
    for variable in shader.globals:
        _check_constant(shader, dialect, variable.initializer, variable.origin)
    for node in shader.nodes():
        for arg in node.args:
            _check_constant(shader, dialect, arg, node.origin)


def _check_constant(
    shader: Shader, dialect: Dialect, value: Value | None, origin: Instruction | None
) -> None:
    if isinstance(value, Constant):
        for part in value.parts:
            _check_constant(shader, dialect, part, origin)
        if value.type.is_integer and constant(FLOAT, signed_number(value)).number != signed_number(value):
            _needs_32_bits(shader, dialect, origin, f"the constant {value.integer}")


class _Lowering:
    def __init__(self, shader: Shader, dialect: Dialect) -> None:
        self._shader = shader
        self._dialect = dialect
        self._ranges = Ranges(shader)  # these choose the code
        self._intended = Ranges(shader, may_wrap=False)  # and these what is refused

    def rules(self) -> Rules:
        on_scalars: dict[Op, Callable[..., Value]] = {
            Op.REM: self._remainder,
            Op.MOD: lambda b, _, x, y: b.helper("signed_modulo", partial(_signed_modulo, b), x, y),
            Op.SHL: self._shifted_left,
            Op.SHR: self._shifted_right,
            Op.BIT_AND: lambda b, _, x, y: self._common_bits(b, x, y),
            Op.BIT_OR: lambda b, _, x, y: b.op(Op.ADD, b.op(Op.SUB, x, self._common_bits(b, x, y)), y),
            Op.BIT_XOR: self._different_bits,
            Op.MIN: lambda b, node, x, y: b.select(self._is_less(b, node, y, x), y, x),
            Op.MAX: lambda b, node, x, y: b.select(self._is_less(b, node, x, y), y, x),
            Op.ABS: lambda b, _, x: b.select(b.test(Op.LT, x, 0), b.op(Op.NEG, x), x),
            Op.SIGN: lambda b, _, x: b.select(
                b.test(Op.LT, x, 0), -1, b.select(b.test(Op.GT, x, 0), constant(INT, 1), 0)
            ),
        }
        on_wrapped: dict[Op, Callable[..., Value]] = {
            Op.LT: self._is_less,
            Op.GT: lambda b, node, x, y: self._is_less(b, node, y, x),
            Op.LE: lambda b, node, x, y: b.negate(self._is_less(b, node, y, x)),
            Op.GE: lambda b, node, x, y: b.negate(self._is_less(b, node, x, y)),
            Op.DIV: self._unsigned_quotient,
            Op.CONVERT: lambda b, _, x: b.helper("unsigned_as_float", partial(_unsigned_as_float, b), x),
        }
        rules: dict[Op, Rule] = {op: partial(_on_scalars, compute) for op, compute in on_scalars.items()}
        rules |= {op: partial(self._on_wrapped, compute) for op, compute in on_wrapped.items()}
        rules[Op.CONVERT] = partial(self._convert, rules[Op.CONVERT])
        return {**rules, Op.MUL: self._check_product, Op.CLAMP: _clamp, Op.BIT_NOT: _inverted}

    def keeping_ranges(self, rules: Rules) -> Rules:
        """Gives each replacement the range of its node, which a call of a support function would hide."""

        def apply(builder: Builder, node: Node) -> Value | None:
            if result := rules[node.op](builder, node):
                self._ranges.inherit(result, node)
                self._intended.inherit(result, node)
            return result

        return dict.fromkeys(rules, apply)

    def _is_natural(self, value: Value) -> bool:
        return self._ranges.of(value).low >= 0

    def _has_wrapped(self, node: Node) -> bool:
        """Returns whether an unsigned operand may have its highest bit set."""
        operands = node.args[:1] if node.op is Op.SHR else node.args
        return operands[0].type.kind is Kind.UINT and not all(map(self._is_natural, operands))

    def _on_wrapped(self, compute: Callable[..., Value], b: Builder, node: Node) -> Value | None:
        return _on_scalars(compute, b, node) if self._has_wrapped(node) else None

    def _convert(self, from_unsigned: Rule, b: Builder, node: Node) -> Value | None:
        (x,) = node.args
        if node.type.kind is not Kind.UINT or x.type.kind is not Kind.FLOAT:
            return from_unsigned(b, node)
        high = self._ranges.of(x).high
        if high < 2**31 or (high == math.inf and Departure.WIDE_INTEGERS not in self._shader.allowed):
            return None
        self._depart(node, "this conversion")
        wrapped = b.select(b.test(Op.GE, x, 2.0**31), b.op(Op.SUB, x, 2.0**32), x)
        return b.bitcast(b.convert(wrapped, INT), node.type)

    def _depart(self, node: Node, what: str) -> None:
        _needs_32_bits(self._shader, self._dialect, node.origin, what)

    def _check_product(self, _: Builder, node: Node) -> None:
        """Refuses the products that show an intent to use all 32 bits, as those of a hash do."""
        if not node.type.is_integer:
            return
        first, second = (self._intended.of(each) for each in node.args)
        second = powers_of_two(second) if node.op is Op.SHL else second
        exact = product(first, second)
        if exact.is_finite:
            is_wide = exact.magnitude > LARGEST_INTEGER and not (node.op is Op.SHL and first.magnitude <= 1)
        else:
            is_wide = any(
                each.low == each.high and each.magnitude >= _LARGE_FACTOR for each in (first, second)
            )
        if is_wide:
            self._depart(node, "this shift" if node.op is Op.SHL else "this product")

    def _is_less(self, b: Builder, node: Node, x: Value, y: Value) -> Value:
        if self._has_wrapped(node):
            return b.helper("unsigned_less", partial(_unsigned_less, b), x, y)
        return b.test(Op.LT, x, y)

    def _unsigned_quotient(self, b: Builder, node: Node, x: Value, y: Value) -> Value:
        if any(self._intended.of(each).low < 0 for each in node.args):
            self._depart(node, "dividing an unsigned integer that may have wrapped")
        return b.helper("unsigned_quotient", partial(_unsigned_quotient, b), x, y)

    def _remainder(self, b: Builder, node: Node, x: Value, y: Value) -> Value:
        if self._has_wrapped(node):
            if isinstance(y, Constant) and y.bits.bit_count() == 1:
                return self._common_bits(b, x, constant(INT, y.bits - 1))
            return b.op(Op.SUB, x, _times(b, self._unsigned_quotient(b, node, x, y), y))
        return b.helper("remainder", partial(_remainder, b), x, y)

    def _shifted_left(self, b: Builder, node: Node, x: Value, count: Value) -> Value:
        self._check_product(b, node)
        return _times(b, x, _power_of_two(b, count))

    def _shifted_right(self, b: Builder, node: Node, x: Value, count: Value) -> Value:
        if self._has_wrapped(node):
            if self._intended.of(node.args[0]).low < 0:
                self._depart(node, "shifting an unsigned integer that may have wrapped")
            if self._intended.of(count).low >= LARGEST_INTEGER.bit_length() - 1:
                self._depart(node, "this shift")
            return b.helper("unsigned_shift", partial(_unsigned_shift, b), x, count)
        return self._floor_quotient(b, x, _power_of_two(b, count))

    def _floor_quotient(self, b: Builder, x: Value, divisor: Value) -> Value:
        if divisor is constant(INT, 1):
            return x
        if self._is_natural(x):
            return b.op(Op.DIV, x, divisor)
        return b.helper("floor_quotient", partial(_floor_quotient, b), x, divisor)

    def _common_bits(self, b: Builder, x: Value, y: Value) -> Value:
        x, y = (y, x) if isinstance(x, Constant) else (x, y)
        if not isinstance(y, Constant) or not -(1 << 30) <= y.integer < 1 << 30:
            return b.helper("common_bits", partial(_common_bits, b), x, y)
        if y.integer < 0:
            return b.op(Op.SUB, x, self._common_bits(b, x, constant(INT, ~y.integer)))
        lowest = y.bits & -y.bits
        if not lowest:
            return y
        if (y.bits + lowest) & y.bits:  # its ones are not all together
            return b.helper("common_bits", partial(_common_bits, b), x, y)
        below = b.helper("low_bits", partial(_low_bits, b), x, constant(INT, y.bits + lowest))
        if lowest == 1:
            return below
        return b.op(Op.SUB, below, b.helper("low_bits", partial(_low_bits, b), x, constant(INT, lowest)))

    def _different_bits(self, b: Builder, _: Node, x: Value, y: Value) -> Value:
        common = self._common_bits(b, x, y)
        return b.op(Op.ADD, b.op(Op.SUB, x, common), b.op(Op.SUB, y, common))


def _on_scalars(compute: Callable[..., Value], b: Builder, node: Node) -> Value | None:
    """Computes an operation on integers one component at a time, with signed operands."""
    if not node.args[0].type.is_integer:
        return None

    def one(*args: Value) -> Value:
        result = compute(b, node, *(b.as_kind(each, Kind.SINT) for each in args))
        return b.bitcast(result, node.type.scalar)

    return b.by_component(node.type, one, *node.args) if isinstance(node.type, Vector) else one(*node.args)


def _clamp(b: Builder, node: Node) -> Value | None:
    x, low, high = node.args
    return b.op(Op.MIN, b.op(Op.MAX, x, low), high) if node.type.is_integer else None


def _inverted(b: Builder, node: Node) -> Value:
    return b.op(Op.SUB, -1, node.args[0])


def _times(b: Builder, x: Value, y: Value) -> Value:
    """Builds a product that is known to be in range, or that was checked as a shift."""
    return b.keep(Node(INT, Op.MUL, [x, y], b.origin))


def _remainder(b: Builder, x: Value, y: Value) -> Value:
    return b.op(Op.SUB, x, _times(b, b.op(Op.DIV, x, y), y))


def _signed_modulo(b: Builder, x: Value, y: Value) -> Value:
    rest = _remainder(b, x, y)
    signs_differ = b.test(Op.NE, b.test(Op.LT, rest, 0), b.test(Op.LT, y, 0))
    return b.select(b.op(Op.AND, b.test(Op.NE, rest, 0), signs_differ), b.op(Op.ADD, rest, y), rest)


def _floor_quotient(b: Builder, x: Value, divisor: Value) -> Value:
    """Divides no negative number, since the old versions do not say which way that rounds."""
    mirrored = b.op(Op.SUB, -1, b.op(Op.DIV, b.op(Op.SUB, -1, x), divisor))
    return b.select(b.test(Op.LT, x, 0), mirrored, b.op(Op.DIV, x, divisor))


def _halved(b: Builder, x: Value, divisor: Value | None = None) -> Value:
    return b.helper("floor_quotient", partial(_floor_quotient, b), x, divisor or constant(INT, 2))


def _low_bits(b: Builder, x: Value, power: Value) -> Value:
    return b.op(Op.SUB, x, _times(b, _halved(b, x, power), power))


def _power_of_two(b: Builder, exponent: Value) -> Value:
    """Multiplies by the exponent's bits, since `exp2` need not be exact."""

    def compute(rest: Value) -> Value:
        power: Value = constant(INT, 1)
        for bit in (16, 8, 4, 2):
            is_set = b.test(Op.GE, rest, bit)
            factor = b.select(is_set, constant(INT, 1 << bit), 1)
            power = factor if bit == 16 else _times(b, power, factor)
            rest = b.select(is_set, b.op(Op.SUB, rest, bit), rest)
        return _times(b, power, b.op(Op.ADD, rest, 1))

    if isinstance(exponent, Constant):
        return constant(INT, 1 << exponent.bits % 32)
    return b.helper("power_of_two", compute, exponent)


def _common_bits(b: Builder, x: Value, y: Value) -> Value:
    """Takes one bit at a time, until all that are left of `x` are zeros or all are ones."""
    first, second, weight, total = (b.local(INT, name) for name in ("first", "second", "weight", "total"))
    for variable, value in ((first, x), (second, y), (weight, constant(INT, 1)), (total, constant(INT, 0))):
        b.store(variable, value)
    with counting(b, 31) as (loop, _):
        rest = b.load(first)
        with b.when(b.op(Op.OR, b.test(Op.EQ, rest, 0), b.test(Op.EQ, rest, -1))):
            b.exit(Op.BREAK, loop)
        term = b.load(weight)
        for variable in (first, second):
            whole = b.load(variable)
            half = _halved(b, whole)
            term = _times(b, term, b.op(Op.SUB, b.op(Op.SUB, whole, half), half))
            b.store(variable, half)
        b.store(total, b.op(Op.ADD, b.load(total), term))
        b.store(weight, _times(b, b.load(weight), constant(INT, 2)))
    above = b.select(b.test(Op.EQ, b.load(first), 0), 0, _times(b, b.load(second), b.load(weight)))
    return b.op(Op.ADD, b.load(total), above)


def _unsigned_less(b: Builder, x: Value, y: Value) -> Value:
    is_high = b.test(Op.LT, y, 0)
    return b.select(b.test(Op.EQ, b.test(Op.LT, x, 0), is_high), b.test(Op.LT, x, y), is_high)


def _unsigned_as_float(b: Builder, x: Value) -> Value:
    number = b.convert(x, FLOAT)
    return b.select(b.test(Op.LT, x, 0), b.op(Op.ADD, number, 2.0**32), number)


def _unsigned_half(b: Builder, x: Value) -> Value:
    half = _halved(b, x)
    return b.select(b.test(Op.LT, x, 0), b.op(Op.ADD, b.op(Op.ADD, half, 1 << 30), 1 << 30), half)


def _unsigned_shift(b: Builder, x: Value, count: Value) -> Value:
    shifted = b.op(Op.DIV, _unsigned_half(b, x), _power_of_two(b, b.op(Op.SUB, count, 1)))
    return b.select(b.test(Op.EQ, count, 0), x, shifted)


def _unsigned_quotient(b: Builder, x: Value, y: Value) -> Value:
    """Divides half of `x`, which is not negative. Twice that is at most one too small."""
    estimate = b.select(
        b.test(Op.LT, y, 0), 0, _times(b, b.op(Op.DIV, _unsigned_half(b, x), y), constant(INT, 2))
    )
    is_exact = _unsigned_less(b, b.op(Op.SUB, x, _times(b, estimate, y)), y)
    return b.select(is_exact, estimate, b.op(Op.ADD, estimate, 1))
