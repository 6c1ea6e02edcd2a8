"""Gives the compiler room to recurse while it runs, and then gives the host its own settings back."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

_Result = TypeVar("_Result")

# Nested constructs are walked by recursion, a few frames for each of SPIR-V's 1,023 levels.
_FRAMES_NEEDED = 20_000
_STACK_SIZE = 32 << 20  # compiled code takes about 3 MB at the limits, and far more if it is not optimised
_THREAD_NAME = "shadercc's large stack"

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


def on_large_stack(function: Callable[[], _Result]) -> _Result:
    """Calls a function in a thread whose stack is large enough for compiled code, which recurses in C."""
    if threading.current_thread().name == _THREAD_NAME:
        return function()
    results: list[_Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(function())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=run, name=_THREAD_NAME, daemon=True)
    with _lock:
        usual_size = threading.stack_size(_STACK_SIZE)
        try:
            thread.start()
        finally:
            threading.stack_size(usual_size)
    thread.join()
    if errors:
        raise errors.pop()
    return results.pop()
