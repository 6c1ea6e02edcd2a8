"""Builds some of a watched project's plans, and then the packs and headers that they belong to."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from shadercc.cli.common.loose_files import ProtectedInputs, files_read_by, saver
from shadercc.cli.watch.drawn_variants import DrawnVariant, outputs_drawn
from shadercc.cli.watch.events import Rebuild, Written
from shadercc.cli.watch.files import WatchedFiles, WatchedWorkspace
from shadercc.engine.bundling import items_of_plan, shipped_kind, write_bundle
from shadercc.engine.context import BuildContext
from shadercc.engine.engine import BuildResult, build_plan
from shadercc.engine.plans.declarations import BundleDeclaration, PlanDeclaration
from shadercc.engine.plans.plan import Input
from shadercc.engine.plans.variants import first_variant_of
from shadercc.engine.products import REFLECTION, NewProducts
from shadercc.engine.store.folder import STORE_FOLDER
from shadercc.engine.store.keys import key_of
from shadercc.engine.workers.pool import Pool
from shadercc.errors import Message, ShaderError, SourceLocation, messages_of
from shadercc.scons.records import Record, short_digest, write_record


class WatchedPlan:
    """A declared plan, with the result of its last build."""

    def __init__(self, call: PlanDeclaration, files: WatchedFiles) -> None:
        self.call = call
        self.sources = tuple(dict.fromkeys(each.file for each in call.plan.inputs))
        self.tried: set[str] = set()  # real paths
        self.looked_up: set[str] = set()  # paths as the sources name them
        self.result: BuildResult | None = None
        self.is_stale = True
        self._files = files
        self._drawn: tuple[Sequence[DrawnVariant], list[int]] = ((), [])
        self._digests: dict[str, str] = {}  # for each loose file, by path
        # What has not been announced yet. A cancelled build leaves some.
        self._written: dict[str, tuple[int, str]] = {}  # outputs and kinds, by path
        self._latest: BuildResult | None = None

    def drawn_outputs(self, drawn: Sequence[DrawnVariant]) -> list[int]:
        if self._drawn[0] is not drawn:
            self._drawn = drawn, outputs_drawn(self.call.plan, drawn)
        return self._drawn[1]

    def build(self, context: BuildContext, outputs: Sequence[int] | None) -> None:
        """Builds the plan.

        Given only some outputs, it assumes the rest unchanged, and the plan stays stale.
        """
        plan, sources, folder, *_ = self.call
        workspace, is_whole = WatchedWorkspace(self.call, self._files), outputs is None

        def note(path: str, output: int, kind: str, content: bytes, has_changed: bool) -> None:
            self._digests[path] = short_digest(content)
            if has_changed:
                self._written[path] = output, kind

        try:
            inputs = ProtectedInputs.of(map(workspace.real_path, files_read_by([plan], workspace)))
            save = None if folder is None else saver(plan, folder, sources, inputs, note)
            earlier = self.result.surveys if self.result and not is_whole else None
            self._latest = build_plan(plan, workspace, context, outputs, save=save, earlier=earlier)
        finally:
            self.tried = workspace.tried | (set() if is_whole else self.tried)
            self.looked_up = set(workspace.scanned)
        if is_whole:
            self.result, self.is_stale = self._latest, False

    @property
    def has_unreported_build(self) -> bool:
        return self._latest is not None

    def take_rebuild(self) -> Rebuild:
        """Returns what the builds since the last call have written and reported."""
        assert self._latest
        plan, products, stages = self.call.plan, self._latest.products, dict[Input, str]()
        written = []
        for path, (number, kind) in self._written.items():
            output = plan.output(number)
            if output.input not in stages and products.has(REFLECTION, number):
                stages[output.input] = json.loads(products.read(REFLECTION, number))["stage"]
            written.append(
                Written(path, kind, plan, output, stages.get(output.input, output.input.known_stage))
            )
        rebuild = Rebuild(self.sources, written, self._latest.report.messages())
        self._written, self._latest = {}, None
        return rebuild

    def record_files(self, scripts: str) -> None:
        """Writes a record of the loose files, so that SCons removes them once nothing declares them."""
        plan, _, folder, *_ = self.call
        if folder:
            written = {path.removeprefix(f"{folder}/"): [digest] for path, digest in self._digests.items()}
            name = f"watch.{key_of(folder, plan, scripts).hex()[:16]}"
            with suppress(OSError):
                record = Record("", scripts, folder, written, {}, {}, is_complete=False)
                write_record(f"{STORE_FOLDER}/records/{name}", record, NewProducts(0))


def build_all(
    jobs: Sequence[tuple[WatchedPlan, Sequence[int] | None]], context: BuildContext, count: int
) -> None:
    if len(jobs) == 1:  # changing threads takes a millisecond
        jobs[0][0].build(context, jobs[0][1])
        return
    threads = ThreadPoolExecutor(2 * count)
    try:
        for each in wait([threads.submit(each.build, context, outputs) for each, outputs in jobs]).done:
            each.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)  # closing the workers ends the rest


def warm_up(call: PlanDeclaration, files: WatchedFiles, pool: Pool, count: int) -> None:
    """Starts the workers, for which the first edit would wait after a build from the store or a cluster."""
    variants = call.plan.variants and first_variant_of(call.plan.variants)
    plan = replace(call.plan, variants=variants)
    if not any(isinstance(each, tuple) for each in plan.front_ends.values()):
        with ThreadPoolExecutor(count) as threads:
            for _ in range(count):
                threads.submit(
                    build_plan, plan, WatchedWorkspace(call, files), BuildContext(pool), with_native=False
                )


def build_bundle(bundle: BundleDeclaration, calls: Sequence[WatchedPlan]) -> Rebuild | None:
    """Writes a pack or a header. If one of its shaders has failed, leaves it as it is and returns None."""
    with_code, parts = bundle.header is None or bundle.header.embed, []
    for at, outputs in bundle.parts:
        (plan, sources, *_), result = calls[at].call, calls[at].result
        needed = ((shipped_kind(plan.target_of(each)) if with_code else REFLECTION, each) for each in outputs)
        if result is None or not all(result.products.has(*each) for each in needed):
            return None
        parts.append(items_of_plan(plan, outputs, sources, result.products.read, with_code))
    try:
        has_changed = write_bundle(bundle.path, chain.from_iterable(parts), bundle.header, bundle.compress)
    except ShaderError as error:
        return Rebuild((), [], list(messages_of(error)))
    except OSError as error:
        return Rebuild((), [], [Message("error", error.strerror or str(error), SourceLocation(bundle.path))])
    return Rebuild((), [Written(bundle.path, "header" if bundle.header else "pack")] * has_changed, [])
