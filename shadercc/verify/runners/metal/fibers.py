"""Loads compiled shaders, and runs each invocation as a fiber of fibers.c."""

import ctypes
import signal
from ctypes import POINTER, c_int, c_size_t, c_void_p
from ctypes.util import find_library
from pathlib import Path

from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.runners.metal.clang import Clang
from shadercc.verify.runners.metal.requests import RequestKind
from shadercc.verify.scenario import Array

_MOST_CALLS = 64


class _State(ctypes.Structure):
    _fields_ = (
        ("request", c_int),
        ("depth", c_int),
        ("payload", c_void_p),
        ("calls", c_size_t * _MOST_CALLS),
    )


def load_runtime(clang: Clang) -> ctypes.CDLL:
    """Loads fibers.c and libm globally. Shaders are linked with nothing, and find both in the process."""
    ctypes.CDLL(find_library("m"), ctypes.RTLD_GLOBAL)
    runtime = ctypes.CDLL(str(clang.c_library(Path(__file__).with_name("fibers.c"))), ctypes.RTLD_GLOBAL)
    runtime.stand_in_new.argtypes, runtime.stand_in_new.restype = (c_void_p, c_void_p), POINTER(_State)
    runtime.stand_in_catch_faults()
    return runtime


class Fiber:
    """One invocation on its own stack.

    `words` holds the entry point's arguments, and receives its results.
    """

    def __init__(self, runtime: ctypes.CDLL, shader: ctypes.CDLL, words: Array) -> None:
        self.words = words
        self._runtime = runtime
        self._pointer = runtime.stand_in_new(shader.stand_in_run, words.ctypes.data)
        if not self._pointer:
            raise CannotRun("there is no memory for so many invocations")
        self._state = self._pointer.contents

    def close(self) -> None:
        self._runtime.stand_in_free(self._pointer)

    def resume(self) -> RequestKind:
        self._runtime.stand_in_resume(self._pointer)
        request = self._state.request
        if request == -signal.SIGFPE:
            raise CannotRun("an integer division has a result that Metal does not specify")
        if request in (-signal.SIGILL, -signal.SIGTRAP):
            raise Rejected("a signed integer overflows, which Metal leaves undefined")
        if request < 0:
            raise Rejected("it reaches memory that is not its own")
        return RequestKind(request)

    @property
    def payload(self) -> int:
        return int(self._state.payload)

    @property
    def call_stack(self) -> list[int]:
        """The return addresses at which the fiber is suspended, outermost first.

        Unoptimised code is in source order, so the stack that compares less is earlier in the shader.
        """
        if self._state.depth == _MOST_CALLS:
            raise CannotRun("calls are nested too deeply")
        return list(reversed(self._state.calls[: self._state.depth]))
