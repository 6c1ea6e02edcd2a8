"""The state that the steps share while they build one plan."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from shadercc.engine.context import BuildContext
from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.engine.products import CODE, NATIVE, NewProducts
from shadercc.engine.report import Report
from shadercc.engine.store.results import StoredResults
from shadercc.engine.workers.jobs import Job, Reply
from shadercc.errors import Interrupted, ShaderError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class BuildState:
    """Holds one plan's products and messages so far, and runs the steps' jobs in batches."""

    def __init__(self, plan: Plan, workspace: Workspace, context: BuildContext) -> None:
        self.plan = plan
        self.workspace = workspace
        self.report = Report(workspace, plan)
        self.results = StoredResults(context.store)
        self.products = NewProducts(plan.output_count)
        self.files_read: set[str] = set()
        self.tracing = context.tracing
        self._context = context

    def run(
        self, items: Sequence[_Item], job_for: Callable[[_Item], Job], share: float
    ) -> Iterator[tuple[_Item, Reply]]:
        """Runs a job for each item. `share` is the fraction of the plan that they make up together."""
        workspace, progress = self.workspace, self._context.progress
        for batch in self._batches(items):
            jobs = list(map(job_for, batch))
            replies = self._context.workers.run(jobs, workspace.files, workspace.limits)
            for item, job, reply in zip(batch, jobs, replies, strict=True):
                self.files_read |= reply.files_read
                if progress:
                    progress.advance(self.plan, share / len(items), job.recipe.file, reply.seconds)
                yield item, reply

    def run_locally(
        self, items: Sequence[_Item], function: Callable[[_Item], _Result]
    ) -> Iterator[tuple[_Item, _Result | ShaderError]]:
        """Calls a function for each item on this machine, since a worker may lack a command or its files."""

        def outcome(item: _Item) -> _Result | ShaderError:
            try:
                return function(item)
            except ShaderError as error:
                return error

        for batch in self._batches(items):
            yield from zip(batch, self._context.workers.map(outcome, batch), strict=True)

    def _batches(self, items: Iterable[_Item]) -> Iterator[list[_Item]]:
        waiting = iter(items)
        while batch := list(islice(waiting, self._context.jobs_at_once)):
            self.stop_if_cancelled()
            yield batch
            self.results.save()

    def stop_if_cancelled(self) -> None:
        if self._context.is_cancelled():
            raise Interrupted

    def count_failures(self, outputs: Iterable[int], with_native: bool) -> None:
        def is_built(output: int) -> bool:
            is_native = with_native and self.plan.target_of(output).options.native
            return self.products.has(NATIVE if is_native else CODE, output)

        if self._context.progress and self.report.status:
            self._context.progress.fail(self.plan, (each for each in outputs if not is_built(each)))
