"""A small language for the types that an instruction takes.

A signature is patterns between spaces. A letter stands for the same thing throughout one signature.

    float  int  bool  number    a scalar; `int` has either sign. `T` is any one scalar type.
    float:32  int:w             of that width
    float[3]  int[n]  bool[N]   with that many components; a capital stands for at least two
    float[R,C]                  a matrix, by rows and columns
    int*                        an array of them
    =                           the type before it
    _                           not a value, or not checked here
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from shadercc.ir.types import Array, Kind, Matrix, Type

_PATTERN = re.compile(r"(\w+)(?::(\w+))?(?:\[(\w)(?:,(\w))?\])?(\*)?")
_KINDS = {
    "bool": (Kind.BOOL,),
    "int": (Kind.SINT, Kind.UINT),
    "float": (Kind.FLOAT,),
    "number": (Kind.SINT, Kind.UINT, Kind.FLOAT),
    "T": (Kind.BOOL, Kind.SINT, Kind.UINT, Kind.FLOAT),
}


@lru_cache(4096)
def fit(signature: str, types: Sequence[Type]) -> bool:
    """Returns whether types fit a signature. Patterns beyond the last type are those of optional operands."""
    bound: dict[str, object] = {}
    patterns = [each for each in signature.split() if each != "_"]
    return all(
        type is types[at - 1] if pattern == "=" else _fits(pattern, type, bound)
        for at, (pattern, type) in enumerate(zip(patterns, types, strict=False))
    )


@cache
def _parsed(pattern: str) -> tuple[str, ...]:
    match = _PATTERN.fullmatch(pattern)
    assert match, pattern
    return match.groups("")


def _fits(pattern: str, type: Type, bound: dict[str, object]) -> bool:
    def agrees(term: str, number: int) -> bool:
        if term.isdecimal():
            return int(term) == number
        return bound.setdefault(term, number) == number and (number > 1 or term.islower())

    kind, width, rows, columns, is_array = _parsed(pattern)
    if is_array:
        return isinstance(type, Array) and _fits(pattern[:-1], type.element, bound)
    if type.kind not in _KINDS[kind] or isinstance(type, Matrix) != bool(columns):
        return False
    if kind == "T" and bound.setdefault(kind, type.scalar) is not type.scalar:
        return False
    if width and not agrees(width, type.width):
        return False
    if columns:
        return agrees(rows, type.element.count) and agrees(columns, type.count)
    return agrees(rows or "1", type.count)
