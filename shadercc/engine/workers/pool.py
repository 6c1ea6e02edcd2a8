"""Runs jobs in child processes, several at a time."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from shadercc.engine.workers.jobs import Job, Reply
from shadercc.engine.workers.local import Workers
from shadercc.errors import Interrupted, ShaderError
from shadercc.frontends.children.limits import Limits
from shadercc.frontends.children.process import Children
from shadercc.frontends.programs import processes
from shadercc.sources.file_system import FileSystem

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Pool(Workers):
    """Up to `count` processes, started when they are first needed. Any number of threads may share it."""

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._free = threading.Semaphore(count)
        self._children = Children("shadercc.engine.workers.worker")

    @property
    def is_closed(self) -> bool:
        return self._children.is_closed

    @property
    def size(self) -> int:
        """The number of processes that have been started."""
        return len(self._children)

    def map(self, function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        def unless_closed(item: _Item) -> _Result:
            if self.is_closed:
                raise Interrupted
            with self._free:
                return function(item)

        each_of = self._threads.map if len(items) > 1 else map  # changing threads takes a millisecond
        return list(each_of(unless_closed, items))

    def run(self, batch: Sequence[Job], files: FileSystem, limits: Limits) -> list[Reply]:
        return self.map(lambda job: self._run(job, files, limits), batch)

    def _run(self, job: Job, files: FileSystem, limits: Limits) -> Reply:
        try:
            reply: Reply = self._children.run(job, job.recipe.file, files, limits)
        except ShaderError as error:
            return Reply(error)
        return reply

    def close(self) -> None:
        self._children.close()
        processes.stop_all()
