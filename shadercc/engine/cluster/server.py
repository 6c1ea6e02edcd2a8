"""What runs in a Dask worker: a pool of processes, so that a compiler's crash or hang costs one job.

It cannot call the client. For what a job does not carry it makes a guess, which the client then checks.
"""

import pickle
import threading
from functools import cache
from importlib import import_module
from typing import NamedTuple

from shadercc.engine.store.fingerprint import fingerprint
from shadercc.engine.workers.jobs import Job, Reply
from shadercc.engine.workers.pool import Pool
from shadercc.errors import MissingToolError
from shadercc.frontends.children.limits import Limits
from shadercc.frontends.dispatch import library
from shadercc.sources.file_system import FileAnswer, FileRequest, RemoteFileSystem, clean_path

Answers = dict[FileRequest, FileAnswer]
_LOCK = threading.Lock()


class Order(NamedTuple):
    job: Job
    answers: Answers  # to what earlier tries guessed
    limits: Limits


class Outcome(NamedTuple):
    reply: Reply
    guesses: Answers


@cache
def build_of(part: str) -> str:
    """Of shadercc or a front end, as first seen: processes keep what they have loaded."""
    if part == "shadercc":
        return f"{import_module(part).__version__} ({fingerprint()})"
    return f"build {library(part).identity()}"


def serve(builds: dict[str, str], order: bytes) -> bytes | tuple[str, str]:
    """A pickled outcome, or the part that differs and what it is here.

    Other versions of shadercc call this too, so it keeps its name, and takes and gives only built-in types.
    """
    for part, build in builds.items():
        try:
            if build_of(part) != build:
                return part, build_of(part)
        except MissingToolError:
            return part, ""
    job, answers, limits = pickle.loads(order)
    guesses: Answers = {}

    def answer(request: FileRequest) -> FileAnswer:
        known: Answers = answers
        return known[request] if request in known else guesses.setdefault(request, _guess(request))

    with _LOCK:
        pool = _pool()
    return pickle.dumps(Outcome(pool.run([job], RemoteFileSystem(answer), limits)[0], guesses))


def _guess(request: FileRequest) -> FileAnswer:
    """That there is no such file, and that no folder is a link."""
    return clean_path(request.path) if request.operation == "resolve" else None


@cache
def _pool() -> Pool:
    from distributed import get_worker

    return Pool(get_worker().state.nthreads)
