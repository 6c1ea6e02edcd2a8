"""The workers, the store and the progress display that all the plans of one build share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, Protocol

from shadercc.engine.plans.plan import Output
from shadercc.engine.progress import Progress
from shadercc.engine.workers.local import Workers
from shadercc.passes.trace import Trace

if TYPE_CHECKING:
    from shadercc.engine.store.database import Store


class Tracing(Protocol):
    """Receives the IR dumps and the timings of each translation that a build runs."""

    dump_after: tuple[str, ...]  # the names of passes

    def report(self, output: Output, trace: Trace) -> None: ...


class BuildContext(NamedTuple):
    workers: Workers
    store: "Store | None" = None
    progress: Progress | None = None
    jobs_at_once: int = 256  # bounds the replies in memory, and the wait for a cancelled build
    is_cancelled: Callable[[], bool] = bool
    tracing: Tracing | None = None
