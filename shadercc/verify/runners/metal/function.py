"""An entry point that is compiled and loaded, ready to be run for any number of invocations."""

import ctypes
import re
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from shadercc.reflect.model import Reflection
from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.runners.metal.binding import RESOURCES, Bindings
from shadercc.verify.runners.metal.clang import Clang, Standard
from shadercc.verify.runners.metal.fibers import Fiber
from shadercc.verify.runners.metal.harness import Harness, Port
from shadercc.verify.runners.metal.language.dialect import as_cpp
from shadercc.verify.runners.metal.language.rules import needed_flags
from shadercc.verify.runners.metal.language.source import MslSource
from shadercc.verify.runners.metal.scheduler import Lane, Pixel, Scheduler
from shadercc.verify.scenario import Array

_KEYWORDS = {
    "compute": "kernel",
    "vertex": "vertex",
    "tessellation_control": "kernel",
    "tessellation_evaluation": "vertex",
    "fragment": "fragment",
    "task": "object",
    "mesh": "mesh",
}
_USES_OTHER_LANES = re.compile(r"\b(?:simd|quad)_\w+\(|\bdfd[xy]\(|\bfwidth\(|\batomic_\w+\(")
_DEMOTES_SINCE = 230

# Gives one invocation's value for an input, or None if it has none.
InputSupplier = Callable[[Port], ArrayLike | None]


def stage_of(reflection: Reflection) -> str:
    """Returns the stage to compile a shader as. A vertex shader that a control stage follows is a kernel."""
    return "compute" if reflection.stage == "vertex" and reflection.tessellation else reflection.stage


class CompiledFunction:
    def __init__(
        self, clang: Clang, runtime: ctypes.CDLL, code: str, stage: str, name: str, standard: Standard
    ) -> None:
        self._runtime, self._version = runtime, standard.version
        source = MslSource(code)
        entry = next(
            (each for each in source.entry_points if (each.stage, each.name) == (_KEYWORDS[stage], name)),
            None,
        )
        if not entry:
            raise Rejected(f"there is no {_KEYWORDS[stage]} function named '{name}'")
        self.attributes = entry.attributes
        self.harness = Harness(source, entry)
        self._needed_flags = needed_flags(source, standard.version)
        needs_lockstep = stage == "fragment" or bool(_USES_OTHER_LANES.search(source.code))
        with tempfile.TemporaryDirectory() as folder:
            library = Path(folder, "shader.so")
            try:
                clang.build(
                    source,
                    as_cpp(source, converging_loops=needs_lockstep) + self.harness.code,
                    standard,
                    library,
                )
                self._library = ctypes.CDLL(str(library))
            except Rejected as errors:
                lines = str(errors).splitlines()
                raise Rejected(next((each for each in lines if "error" in each), lines[0])) from None
            except OSError as error:
                raise CannotRun(f"the stand-in for Metal lacks a function: {error}") from None

        self.thread_limit: int = self._library.stand_in_thread_limit()  # 0 if the function states none

    def require_flags(self, flags: Sequence[str]) -> None:
        for flag, user in self._needed_flags.items():
            if flag not in flags:
                raise Rejected(f"{user} needs {flag}, which the reflection does not give")

    def close(self) -> None:
        ctypes.CDLL(None).dlclose(ctypes.c_void_p(self._library._handle))

    def run(
        self, bindings: Bindings, suppliers: Sequence[InputSupplier], pixels: Sequence[Pixel] = ()
    ) -> list[Lane]:
        """Runs one invocation for each supplier. The results are left in the fibers' words."""
        shared = np.zeros((self.harness.row_count, 4), "u4")
        resources = [each for each in self.harness.inputs if each.attribute in RESOURCES]
        for port in resources:
            words = bindings.words(port)
            if port.size_index is not None:
                bindings.require_size(port, self._library.stand_in_size(port.size_index))
            shared[port.rows, : len(words)] = words
        varying = [each for each in self.harness.inputs if each.attribute not in RESOURCES]
        with ExitStack() as fibers, np.errstate(all="ignore"):
            lanes = []
            for number, supplier in enumerate(suppliers):
                table = shared.copy()
                for port in varying:
                    _fill(table[port.rows][0], port, supplier(port))
                fiber = fibers.enter_context(closing(Fiber(self._runtime, self._library, table)))
                lanes.append(Lane(fiber, pixels[number] if pixels else None))
            Scheduler(bindings, self._version >= _DEMOTES_SINCE).run(lanes)
        return lanes


def _fill(row: Array, port: Port, value: ArrayLike | None) -> None:
    if value is None:
        raise CannotRun(f"'{port.declaration.name}', which is [[{port.attribute}]], is not supplied")
    values = np.atleast_1d(value)
    row[: len(values)] = values.astype("f4").view("u4") if values.dtype.kind == "f" else values.astype("u4")
