"""The build context that the actions of one run of SCons share: workers, stores and progress."""

import atexit
import os
import sys
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import SCons.Script
from SCons.Errors import BuildError

from shadercc.engine.cluster.workers import Cluster
from shadercc.engine.context import BuildContext
from shadercc.engine.progress import Progress
from shadercc.engine.workers.interrupts import call_on_interrupt
from shadercc.engine.workers.jobs import Job, Reply
from shadercc.engine.workers.pool import Pool
from shadercc.frontends.children.limits import Limits
from shadercc.frontends.programs import processes
from shadercc.sources.file_system import FileSystem

if TYPE_CHECKING:
    from shadercc.engine.store.database import Store

_progress: list[Progress] = []
_pools: dict[str, Pool | Cluster] = {}  # by address, which is empty for this machine
_LOCK = threading.Lock()


class _Cluster(Cluster):
    """A cluster that prints each of its faults once, however many actions run into it."""

    def __init__(self, address: str, local_count: int) -> None:
        super().__init__(address, local_count)
        self._reported: set[str] = set()

    def run(self, batch: Sequence[Job], files: FileSystem, limits: Limits) -> list[Reply]:
        try:
            return super().run(batch, files, limits)
        except ConnectionError as error:
            with _LOCK:
                if str(error) not in self._reported:
                    self._reported.add(str(error))
                    sys.stderr.write(f"shadercc: error: {error}\n")
            raise BuildError(errstr="the cluster cannot be used") from None


def build_context(env: Any) -> BuildContext:
    folder = store_folder(env)
    with _LOCK:
        store = _store(folder, env["SHADERSTORESIZE"]) if folder else None
    return BuildContext(_pool(env), store, progress(env))


def store_folder(env: Any) -> str | None:
    """Returns the absolute path of SHADERSTORE. Text counts from the top of the project."""
    if not (chosen := env["SHADERSTORE"]):
        return None
    path = getattr(chosen, "abspath", None) or env.subst(os.fspath(chosen)).removeprefix("#/").removeprefix(
        "#"
    )
    return str(Path(env.fs.Top.get_abspath(), path))


@cache
def _store(folder: str, mebibytes: int) -> "Store":
    from shadercc.engine.store.database import Store

    store = Store(folder, mebibytes)
    atexit.register(store.close)
    return store


def progress(env: Any) -> Progress:
    """Returns the run's progress display. The first environment to ask for it sets the interval."""
    if not _progress:
        interval = None if SCons.Script.GetOption("silent") else env["SHADERPROGRESS"]
        _progress.append(Progress(lambda text: sys.stdout.write(text), interval))  # SCons replaces sys.stdout
        atexit.register(_progress[0].print_summary)
    return _progress[0]


def _pool(env: Any) -> Pool | Cluster:
    address = env.subst(env["SHADERCLUSTER"]) if env["SHADERCLUSTER"] else ""
    with _LOCK:
        # Under --interactive, a build follows an interrupted one.
        if address not in _pools or _pools[address].is_closed:
            count = SCons.Script.GetOption("num_jobs") or 1
            _pools[address] = _Cluster(address, count) if address else Pool(count)
            atexit.register(_pools[address].close)
        return _pools[address]


@cache
def stop_on_signals() -> None:
    """Has Ctrl-C and SIGTERM stop our workers and commands, for the rest of this run of SCons.

    SCons replaces any signal handler with one that waits for running actions, so this uses the wake-up
    descriptor. Only the main thread can set that, and actions run in other threads, so it cannot be per
    action.
    """
    call_on_interrupt(_stop)


def _stop() -> None:
    processes.stop_all()
    for each in list(_pools.values()):
        each.close()
