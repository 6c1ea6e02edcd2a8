"""Collects what `--dump-ir-after` and `--time-passes` report."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # a build that runs no pass itself should not wait for the IR to load
    from shadercc.ir.shader import Shader
    from shadercc.ir.types import Value

EVERY_PASS = "all"


class Trace:
    """The dumps and timings of one translation."""

    def __init__(self, dump_after: Collection[str] = ()) -> None:
        self._dump_after = dump_after
        self._numbers: dict[Value, int] = {}
        self.dumps: list[tuple[str, str]] = []  # each with the name of its pass
        self.seconds: dict[str, float] = defaultdict(float)  # by the name of the pass, in their order

    def __getstate__(self) -> dict[str, object]:
        """A worker sends the results, and not the shader that the numbers refer to."""
        return {"dumps": self.dumps, "seconds": self.seconds}

    def record(self, name: str, seconds: float, shader: "Shader") -> None:
        self.seconds[name] += seconds
        if name in self._dump_after or EVERY_PASS in self._dump_after:
            from shadercc.ir.dump import dump  # most builds never need it

            self.dumps.append((name, dump(shader, self._numbers)))


@contextmanager
def timed(trace: Trace | None, name: str) -> Iterator[None]:
    """Times a step that leaves no IR to dump, such as printing."""
    start = perf_counter()
    yield
    if trace:
        trace.seconds[name] += perf_counter() - start
