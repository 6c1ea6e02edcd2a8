"""Gives a command's plans to the engine."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shadercc.cli.common.plans import mebibytes
from shadercc.engine.engine import Save, make
from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.engine.progress import LONG_BUILD, Progress
from shadercc.engine.steps.work import Means, Work
from shadercc.engine.store.folder import STORE_FOLDER, STORE_SIZE
from shadercc.engine.workers.local import Workers

if TYPE_CHECKING:
    from shadercc.engine.store.database import Store

_FEWEST_FOR_WORKERS = 16  # compilations; below that, starting processes costs more than it gains


def add_build_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--depfile", metavar="FILE", type=Path, help="lists what was read, for Make, Ninja or CMake"
    )
    parser.add_argument(
        "--depfile-target", metavar="FILE", type=Path, action="append", help="its outputs; by default, all"
    )
    parser.add_argument(
        "--restat", action="store_true", help="with --depfile, leaves unchanged outputs their times"
    )
    parser.add_argument(
        "-j", "--jobs", metavar="N", type=int, help="worker processes; by default, one for each core"
    )
    parser.add_argument(
        "--store", metavar="FOLDER", default=os.environ.get("SHADERSTORE"),
        help=f"keeps results for later builds; by default $SHADERSTORE or {STORE_FOLDER}, and empty for none",
    )  # fmt: skip
    parser.add_argument(
        "--store-size", metavar="MIB", type=mebibytes, default=STORE_SIZE, help=f"{STORE_SIZE} by default"
    )
    parser.add_argument(
        "--progress", metavar="SECONDS", type=float, default=LONG_BUILD,
        help="how often a build tells how far it is; one that lasts so long ends with a summary",
    )  # fmt: skip
    parser.add_argument(
        "--cluster", metavar="ADDRESS", default=os.environ.get("SHADERCLUSTER"),
        help="a Dask scheduler to send the jobs to; by default, $SHADERCLUSTER",
    )  # fmt: skip


def store_named(arguments: argparse.Namespace) -> tuple[str, int] | None:
    """Its folder and size."""
    folder = STORE_FOLDER if arguments.store is None else arguments.store
    return (folder, arguments.store_size) if folder else None


def _store_for(arguments: argparse.Namespace, plans: Sequence[Plan]) -> "Store | None":
    """Making one would only slow a lone shader that runs no command, so that uses only one that is there."""
    commands = [*plans[0].front_ends.values(), *(each.options.native for each in plans[0].targets)]
    is_quick = sum(each.shader_count for each in plans) == 1 and not any(
        e and isinstance(e, tuple) for e in commands
    )
    if not (named := store_named(arguments)) or (
        is_quick and not arguments.store and not Path(named[0]).is_dir()
    ):
        return None
    from shadercc.engine.store.database import Store

    return Store(*named)


def build(
    arguments: argparse.Namespace,
    plans: Sequence[Plan],
    workspace: Workspace,
    save_for: Callable[[Plan], Save | None],
) -> Iterator[Work]:
    """Gives each in order, once its messages are printed."""
    progress, store = Progress(sys.stderr.write, arguments.progress), _store_for(arguments, plans)
    for plan in plans:
        progress.expect(plan)
    with ExitStack() as stack:
        if store:
            stack.enter_context(closing(store))
        workers, each_of = stack.enter_context(_workers(arguments, plans))
        stop_on_control_c(workers)
        means = Means(workers, store, progress)
        for work in each_of(lambda plan: make(plan, workspace, means, save=save_for(plan)), plans):
            sys.stderr.write(work.report.text(arguments.error_format))
            progress.finish(work.plan, has_built=True)
            yield work
    progress.sum_up()


def stop_on_control_c(workers: Workers) -> None:
    """On Windows, Ctrl-C does not wake a thread that waits for a worker or a command."""
    if sys.platform == "win32":
        from shadercc.engine.workers.interrupts import call_on_interrupt

        call_on_interrupt(workers.close)


@contextmanager
def _workers(
    arguments: argparse.Namespace, plans: Sequence[Plan]
) -> Iterator[tuple[Workers, Callable[..., Any]]]:
    """With a `map` that keeps them busy. A few shaders do without even the imports."""
    shaders = sum(plan.shader_count for plan in plans)
    commands = shaders * sum(bool(each.options.native) for each in plans[0].targets)
    if not arguments.cluster and arguments.jobs is None and shaders < _FEWEST_FOR_WORKERS and commands < 2:
        yield Workers(), map
        return
    from concurrent.futures import ThreadPoolExecutor

    from shadercc.engine.cluster.workers import Cluster
    from shadercc.engine.workers.pool import Pool

    count = max(1, arguments.jobs or (Cluster.PLANS_AT_ONCE if arguments.cluster else os.cpu_count()) or 1)
    workers = Cluster(arguments.cluster, count) if arguments.cluster else Pool(count)
    with ThreadPoolExecutor(2 * count) as threads, closing(workers):
        yield workers, threads.map
