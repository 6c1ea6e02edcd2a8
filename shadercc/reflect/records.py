"""The base of reflection's dataclasses."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any


class Record:
    """Compares, hashes and shows a dataclass with slots. Generating that for each would slow every start."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and _values(other) == _values(self)

    def __hash__(self) -> int:
        return hash(_values(self))

    def __repr__(self) -> str:
        fields = (f"{name}={value!r}" for name, value in fields_of(self).items())
        return f"{type(self).__name__}({', '.join(fields)})"


def fields_of(record: Any) -> dict[str, Any]:
    return dict(zip(record.__slots__, _values(record), strict=True))


def _values(record: Any) -> tuple[object, ...]:
    return _getter(record.__slots__)(record)


@cache
def _getter(names: tuple[str, ...]) -> Callable[[object], tuple[object, ...]]:
    return attrgetter(*names)
