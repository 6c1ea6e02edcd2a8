"""Finds bounds for the values in a module, so that repairs go only where a value needs them.

saturate(x) * 255 + 0.5        is a number from 0.5 to 255.5
"""

import math
import struct
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from shadercc.spirv.editing import Editor, enumerant
from shadercc.spirv.module import Instruction, join_words


class Range(NamedTuple):
    low: float
    high: float
    may_be_nan: bool = False

    @property
    def is_finite(self) -> bool:
        return not self.may_be_nan and math.isfinite(self.low) and math.isfinite(self.high)


ANYTHING = Range(-math.inf, math.inf, may_be_nan=True)
FLOAT_FORMATS = {16: "<e", 32: "<f", 64: "<d"}
_NOT_WRITING = ("OpLoad", "OpLine")
_PIXEL = Range(0, 1 << 24)
_ROUNDING = 2**-8  # more than the relative error of one operation, at any precision
_LARGEST_HALF, _LARGEST_FLOAT = 65504, 3.4e38


def _union(a: Range, b: Range) -> Range:
    return Range(min(a.low, b.low), max(a.high, b.high), a.may_be_nan or b.may_be_nan)


def _preferring_numbers(choose: Callable[[float, float], float], a: Range, b: Range) -> Range:
    result = Range(choose(a.low, b.low), choose(a.high, b.high))
    result = reduce(_union, [other for one, other in ((a, b), (b, a)) if one.may_be_nan], result)
    return result._replace(may_be_nan=a.may_be_nan and b.may_be_nan)


def _clamp(x: Range, low: Range, high: Range) -> Range:
    return _preferring_numbers(min, _preferring_numbers(max, x, low), high)


def _sum(a: Range, b: Range) -> Range:
    return Range(a.low + b.low, a.high + b.high)


def _product(a: Range, b: Range) -> Range:
    corners = [x * y for x in a[:2] for y in b[:2]]
    return Range(min(corners), max(corners))


def _quotient(a: Range, b: Range) -> Range:
    return _product(a, Range(1 / b.high, 1 / b.low)) if b.low > _ROUNDING else ANYTHING


def _negated(a: Range) -> Range:
    return Range(-a.high, -a.low)


# Operations whose result is as Direct3D defines it, once they have been repaired.
_OF_ANY: dict[str, Callable[..., Range]] = {
    "NMin": lambda a, b: _preferring_numbers(min, a, b),
    "NMax": lambda a, b: _preferring_numbers(max, a, b),
    **dict.fromkeys(("FClamp", "NClamp"), _clamp),
    **dict.fromkeys(("Step", "SmoothStep"), lambda *_: Range(0, 1 + _ROUNDING)),
    "FSign": lambda _: Range(-1, 1),
    "OpSelect": lambda _, a, b: _union(a, b),
}
_OF_FINITE: dict[str, Callable[..., Range]] = {
    "OpFAdd": _sum,
    "OpFSub": lambda a, b: _sum(a, _negated(b)),
    **dict.fromkeys(("OpFMul", "OpVectorTimesScalar"), _product),
    "OpFDiv": _quotient,
    "OpFNegate": _negated,
    "OpFConvert": lambda a: a,
    "Fma": lambda a, b, c: _sum(_product(a, b), c),
    "FMax": lambda a, b: _preferring_numbers(max, a, b),
    "FAbs": lambda a: Range(0, max(-a.low, a.high)),
    "Fract": lambda _: Range(0, 1),
    "Sqrt": lambda a: Range(0, math.sqrt(a.high)) if a.low >= 0 else ANYTHING,
    **dict.fromkeys(
        ("Floor", "Ceil", "Round", "RoundEven", "Trunc"),
        lambda a: Range(float(math.floor(a.low)), float(math.ceil(a.high))),
    ),
}


class Ranges:
    """The range of each component of each scalar and vector. Integers have one only if they are constants."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._found: dict[int, Sequence[Range]] = {}
        written_once = _written_once(editor)
        for each in (*editor.globals, *editor.code):
            if each.name == "OpStore" and each.words[0] in written_once and each.words[1] in self._found:
                self._found[each.words[0]] = self._found[each.words[1]]
            elif each.type_id and (components := self._compute(each)):
                self._found[each.id] = components

    def __getitem__(self, value: int) -> Range:
        """Returns the range that covers all of a value's components."""
        return reduce(_union, self._found.get(value, [ANYTHING]))

    def _components(self, value: int) -> Sequence[Range]:
        return self._found.get(value) or [ANYTHING] * self._editor.components(self._editor.type_of(value))

    def _compute(self, each: Instruction) -> Sequence[Range]:
        editor = self._editor
        type = editor.definitions[each.type_id]
        scalar, count = editor.scalar(type), editor.components(type)
        if scalar.name not in ("OpTypeFloat", "OpTypeInt"):
            return ()
        name, operands = editor.operation(each)
        if moved := self._moved(name, operands):
            return moved
        if name in ("OpConstant", "OpConstantNull"):
            number = _number(scalar, operands) if operands else 0
            return [ANYTHING if math.isnan(number) else Range(number, number)] * count
        if scalar.name != "OpTypeFloat":
            return ()
        if name == "OpLoad":
            builtin = editor.decorations[operands[0]].get("BuiltIn", ())
            is_position = tuple(builtin) == (enumerant("BuiltIn", "FragCoord"),)
            return [_PIXEL, _PIXEL, ANYTHING, ANYTHING] if is_position else ()
        if name in ("OpConvertUToF", "OpConvertSToF"):
            limit = 2.0 ** editor.scalar(editor.type_of(operands[0])).words[0]
            return [self._rounded(each, Range(0 if name == "OpConvertUToF" else -limit, limit))] * count
        if name in _OF_ANY:
            return [_OF_ANY[name](*(self[operand] for operand in operands))] * count
        if name in _OF_FINITE and all(self[operand].is_finite for operand in operands):
            return [self._rounded(each, _OF_FINITE[name](*(self[operand] for operand in operands)))] * count
        return ()

    def _moved(self, name: str, operands: Sequence[int]) -> Sequence[Range]:
        """Follows the operations that only move components."""
        if name in ("OpConstantComposite", "OpCompositeConstruct", "OpCopyObject"):
            return [part for each in operands for part in self._components(each)]
        if name == "OpLoad":
            return self._found.get(operands[0], ())
        if name == "OpCompositeExtract" and operands[0] in self._found:
            return self._found[operands[0]][operands[1] : operands[1] + 1]
        if name == "OpCompositeInsert":
            parts = self._components(operands[1])
            return [self[operands[0]] if at == operands[2] else each for at, each in enumerate(parts)]
        if name == "OpVectorShuffle":
            parts = [*self._components(operands[0]), *self._components(operands[1])]
            return [parts[at] if at < len(parts) else ANYTHING for at in operands[2:]]
        return ()

    def _rounded(self, result: Instruction, exact: Range) -> Range:
        """Widens a range by the error of rounding, and gives it up if it may overflow."""
        editor = self._editor
        is_half = editor.scalar(editor.definitions[result.type_id]).words[0] == 16
        is_narrow = is_half or "RelaxedPrecision" in editor.decorations[result.id]
        low, high = exact.low - abs(exact.low) * _ROUNDING, exact.high + abs(exact.high) * _ROUNDING
        fits = max(-low, high) <= (_LARGEST_HALF if is_narrow else _LARGEST_FLOAT)
        return Range(low, high) if fits else ANYTHING


def _written_once(editor: Editor) -> set[int]:
    """Finds the local variables that only one store and loads use. Unoptimised code has many."""
    uses = Counter(word for each in editor.code if each.name not in _NOT_WRITING for word in each.words)
    variables = (each for each in editor.code if each.name == "OpVariable" and len(each.words) == 1)
    return {each.id for each in variables if uses[each.id] == 1}


def _number(type: Instruction, words: Sequence[int]) -> float:
    width = type.words[0]
    data = join_words(words).to_bytes(8, "little")[: width // 8]
    if type.name == "OpTypeInt":
        return int.from_bytes(data, "little", signed=bool(type.words[1]))
    return float(struct.unpack(FLOAT_FORMATS[width], data)[0])
