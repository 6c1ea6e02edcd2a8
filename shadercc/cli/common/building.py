"""Builds a command's plans with the engine, with the workers and the store that its flags choose."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shadercc.cli.common.plans import mebibytes
from shadercc.engine.context import BuildContext, Tracing
from shadercc.engine.engine import BuildResult, Save, build_plan
from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.workspace import Workspace
from shadercc.engine.progress import LONG_BUILD, Progress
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
        "--stamp", metavar="FILE", type=Path,
        help="with --depfile, a file that stands for the outputs, so that unchanged ones keep their times",
    )  # fmt: skip
    parser.add_argument(
        "--root", metavar="FOLDER", type=Path, help="the folder from which the sources' names count"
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
        help="time between progress lines; a build that lasts this long ends with a summary",
    )  # fmt: skip
    parser.add_argument(
        "--cluster", metavar="ADDRESS", default=os.environ.get("SHADERCLUSTER"),
        help="a Dask scheduler to send the jobs to; by default, $SHADERCLUSTER",
    )  # fmt: skip


def store_named(arguments: argparse.Namespace) -> tuple[str, int] | None:
    """Returns the store's folder and size, or None if there is to be no store."""
    folder = STORE_FOLDER if arguments.store is None else arguments.store
    return (folder, arguments.store_size) if folder else None


def _store_for(arguments: argparse.Namespace, plans: Sequence[Plan]) -> "Store | None":
    """Returns the store. One shader that runs no command uses only an existing one: making it is slower."""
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


def build_plans(
    arguments: argparse.Namespace,
    plans: Sequence[Plan],
    workspace: Workspace,
    save_for: Callable[[Plan], Save | None] = lambda _: None,
    tracing: Tracing | None = None,
    with_native: bool = True,
) -> Iterator[BuildResult]:
    """Builds the plans, and yields their results in order, each once its messages are printed."""
    progress = Progress(sys.stderr.write, arguments.progress)
    store = None if tracing else _store_for(arguments, plans)  # a stored result would run no pass
    for plan in plans:
        progress.expect(plan)
    with ExitStack() as stack:
        if store:
            stack.enter_context(closing(store))
        workers, each_of = stack.enter_context(_workers(arguments, plans))
        stop_on_control_c(workers)
        context = BuildContext(workers, store, progress, tracing=tracing)

        def build(plan: Plan) -> BuildResult:
            return build_plan(plan, workspace, context, save=save_for(plan), with_native=with_native)

        for result in each_of(build, plans):
            sys.stderr.write(result.report.text(arguments.error_format))
            progress.finish(result.plan, has_built=True)
            yield result
    progress.print_summary()


def stop_on_control_c(workers: Workers) -> None:
    """Closes the workers on Ctrl-C on Windows, where it does not wake a thread that waits for one."""
    if sys.platform == "win32":
        from shadercc.engine.workers.interrupts import call_on_interrupt

        call_on_interrupt(workers.close)


@contextmanager
def _workers(
    arguments: argparse.Namespace, plans: Sequence[Plan]
) -> Iterator[tuple[Workers, Callable[..., Any]]]:
    """Yields the workers, and a `map` that keeps them busy. A few shaders are built in this process."""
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
