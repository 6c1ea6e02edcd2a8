"""Finds the literals without a suffix that Slang would round or wrap to 32 bits, where DXC keeps 64.

    double2(0.1, 1)        becomes    double2(0.1L, 1)
    d * 0.1, 1 << 40       are refused

The tokens seldom show which type a literal meets, so refusals concern any source that names a 64-bit type.
"""

import operator
import re
import struct
from collections.abc import Callable

from shadercc.frontends.hlsl.syntax.tokens import Token, closers

_DOUBLE, _LONG = re.compile(r"(?:double|float64_t)[1-4x]*|asdouble"), re.compile(r"u?int64_t[1-4x]*")
_FLOAT = re.compile(r"(?=.*[.eE])(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_INTEGER = re.compile(r"[1-9]\d{0,19}|0[xX][\da-fA-F]{1,16}")
_GROWING: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "*": operator.mul,
    "<<": lambda value, count: value << count % 64,
}


def with_double_literals(tokens: list[Token]) -> list[Token]:
    """Gives a suffix to each literal that alone initialises a double, or a component of its constructor."""
    words, found = [*(each.text for each in tokens), *[""] * 6], list[int]()
    starts = [at for at, word in enumerate(words) if _DOUBLE.fullmatch(word)]
    ends = closers(tokens) if starts else {}
    for start in starts:
        before = [start + 2] if words[start + 2] == "=" else []
        if words[start + 1] == "(":
            before, at = [start + 1], start + 2
            while at < ends[start + 1]:
                before += [at] * (words[at] == ",")
                at = ends.get(at, at) + 1
        found += (at + 1 + (words[at + 1] == "-") for at in before)
    doubles = {at for at in found if _FLOAT.fullmatch(words[at]) and words[at + 1] in (",", ")", ";")}
    return [each._replace(text=f"{each.text}L") if at in doubles else each for at, each in enumerate(tokens)]


def check_literals(tokens: list[Token]) -> None:
    words = {each.text for each in tokens}
    if any(map(_DOUBLE.fullmatch, words)):
        _check_floats(tokens)
    if any(map(_LONG.fullmatch, words)):
        _check_integers(tokens)


def _check_floats(tokens: list[Token]) -> None:
    for each in tokens:
        if _FLOAT.fullmatch(each.text) and not _fits_float(float(each.text)):
            remedy = f"write {each.text}L or {each.text}f"
            raise each.refusal(f"Slang rounds {each.text} to a float, even where a double takes it; {remedy}")


def _fits_float(number: float) -> bool:
    try:
        return bool(struct.unpack("f", struct.pack("f", number))[0] == number)
    except OverflowError:
        return False


def _check_integers(tokens: list[Token]) -> None:
    for left, sign, right in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if sign.text in _GROWING and _INTEGER.fullmatch(left.text) and _INTEGER.fullmatch(right.text):
            first, second = int(left.text, 0), int(right.text, 0)
            if max(first, second) < 1 << 32 <= _GROWING[sign.text](first, second):
                raise left.refusal(
                    f"Slang computes {left.text} {sign.text} {right.text} in 32 bits; write {left.text}ll"
                )
