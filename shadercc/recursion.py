"""Raises Python's recursion limit while the compiler runs, and then gives the host its own limit back."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Nested constructs are walked by recursion, a few frames for each of SPIR-V's 1,023 levels.
_FRAMES_NEEDED = 20_000

_lock = threading.Lock()
_saved_limits: list[int] = []  # one for each call under way, since all threads share the limit


@contextmanager
def deep_recursion() -> Iterator[None]:
    with _lock:
        _saved_limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_saved_limits[-1], _FRAMES_NEEDED))
    try:
        yield
    finally:
        with _lock:
            sys.setrecursionlimit(_saved_limits.pop())
