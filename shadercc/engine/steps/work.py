"""One run of the engine on one plan: what its steps share, and what they have made."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.engine.products import CODE, NATIVE, NewProducts
from shadercc.engine.progress import Progress
from shadercc.engine.report import Report
from shadercc.engine.steps.results import Results
from shadercc.engine.workers.jobs import Job, Reply
from shadercc.engine.workers.local import Workers
from shadercc.errors import Interrupted, ShaderError

if TYPE_CHECKING:
    from shadercc.engine.steps.surveying import Surveys
    from shadercc.engine.store.database import Store

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Means(NamedTuple):
    """What all the plans of a build have in common."""

    workers: Workers
    store: "Store | None" = None
    progress: Progress | None = None
    jobs_at_once: int = 256  # which bounds the replies in memory, and the wait for a cancelled build
    is_cancelled: Callable[[], bool] = bool


class Work:
    def __init__(self, plan: Plan, workspace: Workspace, means: Means) -> None:
        self.plan = plan
        self.workspace = workspace
        self.report = Report(workspace, plan)
        self.results = Results(means.store)
        self.products = NewProducts(plan.output_count)
        self.read: set[str] = set()
        self.surveys: Surveys | None = None  # if its shaders were linked
        self._means = means

    def run(
        self, items: Sequence[_Item], job_for: Callable[[_Item], Job], share: float
    ) -> Iterator[tuple[_Item, Reply]]:
        """Runs a job for each. Together they are this share of the plan."""
        workspace, progress = self.workspace, self._means.progress
        for batch in self._batches(items):
            jobs = list(map(job_for, batch))
            replies = self._means.workers.run(jobs, workspace.files, workspace.limits)
            for item, job, reply in zip(batch, jobs, replies, strict=True):
                self.read |= reply.read
                if progress:
                    progress.advance(self.plan, share / len(items), job.recipe.file, reply.seconds)
                yield item, reply

    def run_here(
        self, items: Sequence[_Item], function: Callable[[_Item], _Result]
    ) -> Iterator[tuple[_Item, _Result | ShaderError]]:
        """For commands, which a worker may not have, nor their files."""

        def outcome(item: _Item) -> _Result | ShaderError:
            try:
                return function(item)
            except ShaderError as error:
                return error

        for batch in self._batches(items):
            yield from zip(batch, self._means.workers.map(outcome, batch), strict=True)

    def _batches(self, items: Iterable[_Item]) -> Iterator[list[_Item]]:
        waiting = iter(items)
        while batch := list(islice(waiting, self._means.jobs_at_once)):
            self.stop_if_cancelled()
            yield batch
            self.results.save()

    def stop_if_cancelled(self) -> None:
        if self._means.is_cancelled():
            raise Interrupted

    def count_failures(self, outputs: Iterable[int], with_native: bool) -> None:
        def is_made(output: int) -> bool:
            is_native = with_native and self.plan.target_of(output).options.native
            return self.products.has(NATIVE if is_native else CODE, output)

        if self._means.progress and self.report.status:
            self._means.progress.fail(self.plan, (each for each in outputs if not is_made(each)))
