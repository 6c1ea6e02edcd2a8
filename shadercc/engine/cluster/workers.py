"""Workers on other machines: a Dask cluster, which shares no files with this one."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeVar

from shadercc.engine.workers.jobs import Job, Reply
from shadercc.engine.workers.local import Workers
from shadercc.errors import Interrupted
from shadercc.frontends.children.limits import Limits
from shadercc.frontends.programs import processes
from shadercc.sources.file_system import FileSystem

if TYPE_CHECKING:
    from shadercc.engine.cluster.client import Connection

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Cluster(Workers):
    """Sends jobs to a Dask cluster, to which it connects for the first job. Threads may share it.

    When the cluster is at fault and not a shader, `run` raises ConnectionError.
    """

    PLANS_AT_ONCE = 32  # by default

    def __init__(self, address: str, local_count: int) -> None:
        self._address = address
        self._threads = ThreadPoolExecutor(min(local_count, os.cpu_count() or 1))
        self._connection: Connection | None = None
        self._lock = threading.Lock()
        self.is_closed = False

    def map(self, function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """Calls the function on this machine, which has the commands and their files."""

        def unless_closed(item: _Item) -> _Result:
            if self.is_closed:
                raise Interrupted
            return function(item)

        return list(self._threads.map(unless_closed, items))

    def run(self, batch: Sequence[Job], files: FileSystem, limits: Limits) -> list[Reply]:
        return self._connected().run(batch, files, limits) if batch else []

    def _connected(self) -> "Connection":
        with self._lock:
            if self.is_closed:
                raise Interrupted
            if self._connection is None:
                if not find_spec("distributed"):
                    raise ConnectionError(
                        'a cluster needs Dask; in shadercc\'s folder, run: pip install ".[cluster]"'
                    )
                from shadercc.engine.cluster.client import Connection

                self._connection = Connection(self._address)
                self._connection.open()
            return self._connection

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            processes.stop_all()
            if self._connection:
                self._connection.close()
