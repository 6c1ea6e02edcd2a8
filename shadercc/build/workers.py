"""Where jobs run. A pool and a cluster stand in for this."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from shadercc.build import jobs
from shadercc.build.jobs import Job, Reply
from shadercc.spirv.includes import Reader

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Workers:
    """This process alone, which is quickest for one shader."""

    def map(self, function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        return [function(each) for each in items]

    def run(self, batch: Sequence[Job], ask: Reader, seconds: float | None) -> list[Reply]:
        return [jobs.run(each, ask) for each in batch]

    def close(self) -> None:
        """Stops whatever is running."""
        from shadercc.frontends import processes  # every start would pay for it

        processes.stop_all()
