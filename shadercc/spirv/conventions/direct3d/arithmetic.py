"""Gives Direct3D's results to the operations that SPIR-V leaves undefined for some operands.

    int(x)                  to_int(x)                  0 for a NaN, and otherwise the nearest integer
    clamp(x, 0, 1)          NClamp(x, 0, 1)            0 for a NaN
    clamp(x, a, b)          NMin(NMax(x, a), b)        b, if that is less than a
    smoothstep(a, b, x)     smooth_step(a, b, x)       0 for a NaN, and falling if b is less than a
    step(a, x), sign(x)                                0 for a NaN

An operation is left as it is where the ranges of its operands show that SPIR-V defines its result.
"""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from shadercc.spirv.conventions.direct3d.ranges import Ranges
from shadercc.spirv.conventions.direct3d.writer import Writer
from shadercc.spirv.editing import Editor
from shadercc.spirv.module import Instruction, SpirvModule

_INFINITY = 0x7F800000
_SIGNIFICANT_BITS = {32: 24, 64: 53}


class Guarantees(NamedTuple):
    """What a target's language defines by itself."""

    compares_nans: bool = False  # if not, a NaN is told by its bits
    clamps_conversions: bool = False  # to the nearest integer that is also a float
    has_small_integers: bool = False  # so the ends of the 32-bit range are beyond the device anyway


def with_direct3d_arithmetic(module: SpirvModule, guarantees: Guarantees) -> SpirvModule:
    editor = Editor(module)
    if not any(editor.operation(each)[0] in _RULES for each in editor.code):
        return module
    repairs = _Repairs(editor, guarantees)
    repaired = [repairs.write(each) for each in editor.code]
    if not any(repaired):
        return module
    uses = Counter(word for each in repairs.code for word in each.words)
    unused = {each for each in repairs.bypassed if not uses[each]}
    for each in unused:
        editor.names.pop(each, None)
        editor.decorations.pop(each, None)
    editor.code = [*(each for each in repairs.code if each.id not in unused), *repairs.functions]
    return editor.finish()


class _Repairs(Writer):
    """Each rule takes an instruction's type and operands. It writes a replacement last, or returns None."""

    def __init__(self, editor: Editor, guarantees: Guarantees) -> None:
        super().__init__(editor)
        self.bypassed: set[int] = set()
        self._ranges = Ranges(editor)
        self._guarantees = guarantees

    def write(self, original: Instruction) -> bool:
        """Writes an instruction or its replacement, and returns whether it was replaced."""
        name, operands = self.editor.operation(original)
        if name in _RULES:
            is_float = self.scalar(original.type_id).name == "OpTypeFloat"
            self.is_relaxed = is_float and "RelaxedPrecision" in self.editor.decorations[original.id]
            if _RULES[name](self, original.type_id, *operands):
                last = self.code.pop()
                self.editor.decorations.pop(last.id, None)
                self.code.append(original.changed(last.entry, last.words))
                return True
        self.code.append(original)
        return False

    def clamp(self, type: int, x: int, low: int, high: int, kind: str) -> int | None:
        lows, highs = self._ranges[low], self._ranges[high]
        if not (lows.is_finite and highs.is_finite and lows.high <= highs.low):
            return self.add(f"{kind}Min", type, self.add(f"{kind}Max", type, x, low), high)
        return self.add("NClamp", type, x, low, high) if kind == "N" and self._ranges[x].may_be_nan else None

    def sign(self, type: int, x: int) -> int | None:
        if not self._ranges[x].may_be_nan:
            return None
        return self.call("sign_of", type, lambda x: self.op("FSign", self._zero_if_nan(x)), x=x)

    def step(self, type: int, edge: int, x: int) -> int | None:
        def compute(edge: int, x: int) -> int:
            is_past = self.test("OpFOrdGreaterThanEqual", x, edge)
            for each in () if self._guarantees.compares_nans else (edge, x):
                is_past = self.op("OpLogicalAnd", is_past, self.op("OpLogicalNot", self._is_nan(each)))
            return self.select(is_past, self.constant(type, 1), self.constant(type, 0))

        if not (self._ranges[edge].may_be_nan or self._ranges[x].may_be_nan):
            return None
        if self._guarantees.compares_nans:
            return compute(edge, x)
        return self.call("step_of_numbers", type, compute, edge=edge, x=x)

    def smooth_step(self, type: int, start: int, end: int, x: int) -> int | None:
        def compute(start: int, end: int, x: int) -> int:
            ratio = self.op("OpFDiv", self.op("OpFSub", x, start), self.op("OpFSub", end, start))
            t = self.op("NClamp", ratio, self.constant(type, 0), self.constant(type, 1))
            self.editor.names[t] = "t"
            slope = self.op("OpFSub", self.constant(type, 3), self.op("OpFMul", self.constant(type, 2), t))
            return self.op("OpFMul", self.op("OpFMul", t, t), slope)

        starts, ends = self._ranges[start], self._ranges[end]
        if starts.is_finite and ends.is_finite and starts.high < ends.low and self._ranges[x].is_finite:
            return None
        return self.call("smooth_step", type, compute, start=start, end=end, x=x)

    def convert(self, type: int, x: int, is_signed: bool) -> int | None:
        name, operands = self.editor.operation(self.editor.definitions[x])
        if name == "FMax" and not is_signed and self.editor.definitions[operands[1]].name == "OpConstantNull":
            clamped, x = x, operands[0]  # the front end's own clamp, which does a part of this job
        else:
            clamped = x
        width, values = self.scalar(type).words[0], self._ranges[x]
        limit = 1 << width - is_signed
        is_above = clamped != x or values.low >= (-limit if is_signed else 0)
        if is_above and values.high < limit and not values.may_be_nan:
            return None
        self.bypassed |= {clamped} - {x}
        name = f"to_{'int' if is_signed else 'uint'}{'' if width == 32 else width}"
        return self.call(name, type, partial(self._nearest_integer, type, is_signed), x=x)

    def _nearest_integer(self, type: int, is_signed: bool, x: int) -> int:
        x, limit = self._widened(x), 1 << self.scalar(type).words[0] - is_signed
        x = self._zero_if_nan(x) if is_signed else self._zero_unless_positive(x)
        self.editor.names[x] = "number"
        # The last float below the limit may be less than the last integer.
        gap = math.ceil(limit / (1 << _SIGNIFICANT_BITS[self._width(x)]))
        if self._guarantees.clamps_conversions or self._guarantees.has_small_integers:
            fitting = x
        elif is_signed:
            fitting = self.op("FClamp", x, self.like(x, -limit), self.like(x, limit - gap))
        else:
            fitting = self.op("FMin", x, self.like(x, limit - gap))
        result = self.add("OpConvertFToS" if is_signed else "OpConvertFToU", type, fitting)
        if gap == 1 or self._guarantees.has_small_integers:
            return result
        is_beyond = self.test("OpFOrdGreaterThanEqual", x, self.like(x, limit))
        return self.select(is_beyond, self.constant(type, limit - 1), result)

    def _zero_if_nan(self, x: int) -> int:
        return self.select(self._is_nan(x), self.like(x, 0), x)

    def _zero_unless_positive(self, x: int) -> int:
        if self._needs_no_bits(x):
            return self.op("NMax", x, self.like(x, 0))
        bits = self._bits(x)  # those of every NaN and every negative number exceed those of infinity
        return self.select(self.test("OpUGreaterThan", bits, self.like(bits, _INFINITY)), self.like(x, 0), x)

    def _is_nan(self, x: int) -> int:
        if self._needs_no_bits(x):
            return self.test("OpIsNan", x)
        bits = self._bits(x)
        magnitude = self.op("OpBitwiseAnd", bits, self.like(bits, 0x7FFFFFFF))
        return self.test("OpUGreaterThan", magnitude, self.like(bits, _INFINITY))

    def _needs_no_bits(self, x: int) -> bool:
        """The languages that have doubles also have a test for their NaNs."""
        return self._guarantees.compares_nans or self._width(x) == 64

    def _bits(self, x: int) -> int:
        return self.add("OpBitcast", self.shaped(x, "OpTypeInt", 32, 0), self._widened(x))

    def _widened(self, x: int) -> int:
        return self.add("OpFConvert", self.shaped(x, "OpTypeFloat", 32), x) if self._width(x) < 32 else x

    def _width(self, x: int) -> int:
        return self.scalar(self.type_of(x)).words[0]


_RULES: dict[str, Callable[..., int | None]] = {
    "OpConvertFToS": partial(_Repairs.convert, is_signed=True),
    "OpConvertFToU": partial(_Repairs.convert, is_signed=False),
    "FClamp": partial(_Repairs.clamp, kind="N"),
    "SClamp": partial(_Repairs.clamp, kind="S"),
    "UClamp": partial(_Repairs.clamp, kind="U"),
    "FSign": _Repairs.sign,
    "Step": _Repairs.step,
    "SmoothStep": _Repairs.smooth_step,
}
