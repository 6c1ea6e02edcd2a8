"""Runs jobs in this process. It is also the base class of a pool and of a cluster."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from shadercc.engine.workers import jobs
from shadercc.engine.workers.jobs import Job, Reply
from shadercc.frontends.children.limits import Limits
from shadercc.sources.file_system import FileSystem

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Workers:
    """Translates in this process, which is quickest for one shader. Only the front end runs in a child."""

    def map(self, function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """Calls a function for each item on this machine, as many at a time as there are workers."""
        return [function(each) for each in items]

    def run(self, batch: Sequence[Job], files: FileSystem, limits: Limits) -> list[Reply]:
        return [jobs.run(each._replace(front_end_limits=limits), files) for each in batch]

    def close(self) -> None:
        """Stops whatever is running."""
        from shadercc.frontends.children import isolated
        from shadercc.frontends.programs import processes  # imported late, for a quick start

        isolated.children.stop_all()
        processes.stop_all()
