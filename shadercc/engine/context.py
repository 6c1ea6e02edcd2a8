"""The workers, the store and the progress display that all the plans of one build share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from shadercc.engine.progress import Progress
from shadercc.engine.workers.local import Workers

if TYPE_CHECKING:
    from shadercc.engine.store.database import Store


class BuildContext(NamedTuple):
    workers: Workers
    store: "Store | None" = None
    progress: Progress | None = None
    jobs_at_once: int = 256  # bounds the replies in memory, and the wait for a cancelled build
    is_cancelled: Callable[[], bool] = bool
