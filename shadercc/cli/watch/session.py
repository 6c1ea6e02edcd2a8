"""Keeps a project's outputs up to date. It builds in a thread, so that a newer edit can cancel older work."""

import argparse
import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing

from shadercc.cli.common.building import stop_on_control_c
from shadercc.cli.watch.builds import WatchedPlan, build_all, build_bundle, warm_up
from shadercc.cli.watch.drawn_variants import DrawnVariant
from shadercc.cli.watch.events import EventPrinter, Rebuild
from shadercc.cli.watch.files import WatchedFiles
from shadercc.cli.watch.projects import WatchedProject
from shadercc.engine.context import BuildContext
from shadercc.engine.plans.declarations import BuildDeclarations, PlanDeclaration
from shadercc.engine.progress import Progress
from shadercc.engine.store.database import Store
from shadercc.engine.store.keys import key_of
from shadercc.engine.workers.pool import Pool
from shadercc.errors import Interrupted

_SECONDS_TO_STOP = 0.5  # for the running jobs of a cancelled build, after which their workers are replaced
_JOBS_FOR_EACH_WORKER = 4  # given out at once; a cancelled build waits for them


class Session:
    def __init__(
        self,
        arguments: argparse.Namespace,
        project: WatchedProject,
        files: WatchedFiles,
        printer: EventPrinter,
    ) -> None:
        self.drawn: Sequence[DrawnVariant] = ()  # another thread sets it
        self._arguments = arguments
        self._project = project
        self._files = files
        self._printer = printer
        self._count = max(1, arguments.jobs or os.cpu_count() or 1)
        self._pool = Pool(self._count)  # even for one shader, which may crash its compiler
        self._store: Store | None = None
        self._thread = ThreadPoolExecutor(1)
        self._cancelled = threading.Event()
        self._declarations = BuildDeclarations()
        self._calls: list[WatchedPlan] = []
        self._are_bundles_new = False
        self._changed: set[str] = set()  # for the next event

    def start(self) -> None:
        arguments, progress = self._arguments, Progress(sys.stderr.write, self._arguments.progress)
        stop_on_control_c(self._pool)
        self._take_declarations()
        for each in self._calls:
            progress.expect(each.call.plan)
        jobs = [(each, None) for each in self._calls]
        if arguments.cluster and jobs:
            from shadercc.engine.cluster.workers import Cluster

            with closing(Cluster(arguments.cluster, self._count)) as cluster:
                count = arguments.jobs or Cluster.PLANS_AT_ONCE
                build_all(jobs, BuildContext(cluster, self._store, progress), count)
        else:
            build_all(jobs, BuildContext(self._pool, self._store, progress), self._count)
        for each in self._calls:
            progress.finish(each.call.plan, has_built=True)
        progress.print_summary()
        built = self._finish()
        needed = min(self._count, sum(each.call.plan.shader_count for each in self._calls))
        if self._pool.size < needed:
            warm_up(self._calls[0].call, self._files, self._pool, needed)
        self._record_files(self._calls)
        self._follow()
        self._printer.ready(built)

    def run(self) -> None:
        """Rebuilds after each change, until it is interrupted."""
        changed: set[str] = set()
        while True:
            while not changed and not self._project.needs_update:
                self._follow()
                changed = self._project.find_changes(self._files.wait())
            self._mark_stale(changed)
            changed = self._wait_for(self._thread.submit(self._build))

    def _mark_stale(self, changed: set[str]) -> None:
        tried = set[str]().union(*(each.tried for each in self._calls))
        built_from = {each: self._files.content(each) for each in tried if self._project.is_from_scons}
        self._project.update(changed)
        if self._project.declarations is not self._declarations:
            self._files.refresh(built_from)  # SCons may just have made generated files anew
            self._take_declarations()
        changed |= {each for each, content in built_from.items() if self._files.content(each) != content}
        self._changed |= changed
        for each in self._calls:
            each.is_stale |= not each.tried.isdisjoint(changed)

    def _wait_for(self, build: "Future[None]") -> set[str]:
        """Waits for a build, and cancels it if files change meanwhile. Returns those files."""
        changed: set[str] = set()
        while not changed and not build.done():
            changed = self._project.find_changes(self._files.poll())
        if changed:
            self._cancelled.set()
            if wait([build], _SECONDS_TO_STOP).not_done:
                self._pool.close()
        if not (changed and isinstance(build.exception(), Interrupted)):
            build.result()
        self._cancelled.clear()
        if self._pool.is_closed:
            self._pool = Pool(self._count)
            stop_on_control_c(self._pool)
        return changed

    def _build(self) -> None:
        at_once = _JOBS_FOR_EACH_WORKER * self._count
        context = BuildContext(self._pool, self._store, None, at_once, self._cancelled.is_set)
        stale, drawn = [each for each in self._calls if each.is_stale], self.drawn
        first = [
            (each, outputs) for each in stale if each.call.folder and (outputs := each.drawn_outputs(drawn))
        ]
        if 0 < sum(len(outputs) for _, outputs in first) < sum(each.call.plan.output_count for each in stale):
            build_all(first, context, self._count)
            early = [each.take_rebuild() for each, _ in first]
            self._printer.change(self._changed, early, self._failing(), is_complete=False)
        build_all([(each, None) for each in stale], context, self._count)
        is_new, built = self._are_bundles_new, self._finish()
        if self._changed or any(each.written or each.messages for each in built):
            self._printer.change(self._changed, built, self._failing())
        self._changed = set()
        self._record_files(self._calls if is_new else stale)
        if self._store:
            self._store.trim()

    def _record_files(self, calls: Sequence[WatchedPlan]) -> None:
        for each in calls if self._project.is_from_scons else ():
            each.record_files(self._declarations.scripts)

    def _failing(self) -> set[str]:
        return {
            file for each in self._calls if each.result and each.result.report.status for file in each.sources
        }

    def _finish(self) -> list[Rebuild]:
        """Makes the packs and headers, and returns all that there is to report."""
        bundles = [
            build_bundle(bundle, self._calls)
            for bundle in self._declarations.bundles
            if self._are_bundles_new or any(self._calls[at].has_unreported_build for at, _ in bundle.parts)
        ]
        self._are_bundles_new = False
        for each in self._calls:
            if each.has_unreported_build:
                self._project.note_paths(each.call, each.looked_up)
        built = [
            *(each.take_rebuild() for each in self._calls if each.has_unreported_build),
            *filter(None, bundles),
        ]
        return built + [Rebuild((), [], self._project.errors)] * bool(self._project.errors)

    def _take_declarations(self) -> None:
        old, new = self._declarations, self._project.declarations
        by_identity = {id(each.call): each for each in self._calls}
        by_key = (
            {} if by_identity.keys() & map(id, new.calls) else {_key(each.call): each for each in self._calls}
        )
        self._calls, self._declarations, self._are_bundles_new = [], new, True
        for call in new.calls:
            known = by_identity.get(id(call)) or (by_key.pop(_key(call), None) if by_key else None)
            self._calls.append(known or WatchedPlan(call, self._files))
            self._calls[-1].call = call
        if new.store != old.store:
            self._close_store()
            self._store = Store(*new.store) if new.store else None

    def _follow(self) -> None:
        files = self._project.followed.union(*(each.tried for each in self._calls))
        self._files.follow(files, self._project.listed)

    def _close_store(self) -> None:
        if self._store:
            self._store.close()

    def close(self) -> None:
        self._cancelled.set()
        self._pool.close()
        self._thread.shutdown()
        self._close_store()


def _key(call: PlanDeclaration) -> bytes:
    return key_of(*call._replace(known_paths=frozenset()))
