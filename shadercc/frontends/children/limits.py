"""The time and memory that a child process may take for one shader."""

from typing import NamedTuple

DEFAULT_TIMEOUT = 300
DEFAULT_MEMORY_LIMIT = 3072  # MiB; glslang needs about 1,200 for the most code that it is given
_LONGEST_TIMEOUT = 1_000_000  # poll() counts milliseconds in 32 bits
TIMEOUTS = f"a number of seconds, above 0 and at most {_LONGEST_TIMEOUT}"
MEMORY_LIMITS = "a whole number of MiB, above 0"
OUT_OF_MEMORY = 86  # the exit status of a child that has exceeded its memory limit


class Limits(NamedTuple):
    """The limits for one task. None means no limit."""

    seconds: float | None = DEFAULT_TIMEOUT
    memory: int | None = DEFAULT_MEMORY_LIMIT  # MiB


def is_timeout(value: object) -> bool:
    return isinstance(value, int | float) and 0 < value <= _LONGEST_TIMEOUT


def is_memory_limit(value: object) -> bool:
    return type(value) is int and value > 0
