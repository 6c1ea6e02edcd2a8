"""What the actions of a run of SCons share: one pool, one tally, and each cluster and store that it names."""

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
from shadercc.engine.progress import Progress
from shadercc.engine.workers.interrupts import call_on_interrupt
from shadercc.engine.workers.jobs import Job, Reply
from shadercc.engine.workers.pool import Pool
from shadercc.frontends.children.limits import Limits
from shadercc.frontends.programs import processes
from shadercc.sources.file_system import FileSystem

if TYPE_CHECKING:
    from shadercc.engine.steps.work import Means
    from shadercc.engine.store.database import Store

_tallies: list[Progress] = []
_pools: dict[str, Pool | Cluster] = {}  # by address, which is empty for this machine
_LOCK = threading.Lock()


class _Cluster(Cluster):
    """Says once what is wrong with it, however many actions meet that."""

    def __init__(self, address: str, local_count: int) -> None:
        super().__init__(address, local_count)
        self._said: set[str] = set()

    def run(self, batch: Sequence[Job], files: FileSystem, limits: Limits) -> list[Reply]:
        try:
            return super().run(batch, files, limits)
        except ConnectionError as error:
            with _LOCK:
                if str(error) not in self._said:
                    self._said.add(str(error))
                    sys.stderr.write(f"shadercc: error: {error}\n")
            raise BuildError(errstr="the cluster cannot be used") from None


def means(env: Any) -> "Means":
    from shadercc.engine.steps.work import Means  # which a build with nothing to do never needs

    folder = store_folder(env)
    with _LOCK:
        store = _store(folder, env["SHADERSTORESIZE"]) if folder else None
    return Means(_pool(env), store, progress(env))


def store_folder(env: Any) -> str | None:
    """From the top of the project, unless it is a node."""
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
    """The first environment to ask sets the interval."""
    if not _tallies:
        interval = None if SCons.Script.GetOption("silent") else env["SHADERPROGRESS"]
        _tallies.append(Progress(lambda text: sys.stdout.write(text), interval))  # SCons swaps it
        atexit.register(_tallies[0].sum_up)
    return _tallies[0]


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
    """SCons replaces any handler by one that waits for running actions."""
    call_on_interrupt(_stop)


def _stop() -> None:
    processes.stop_all()
    for each in list(_pools.values()):
        each.close()
