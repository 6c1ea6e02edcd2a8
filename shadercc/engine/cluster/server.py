"""Runs in a Dask worker, with a pool of processes, so that a compiler's crash or hang costs one job.

It cannot call the client. It guesses the answer to each request for a file that the job does not carry, and
the client then checks the guesses.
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


class RemoteJob(NamedTuple):
    job: Job
    answers: Answers  # the client's answers to the requests of earlier attempts
    limits: Limits


class RemoteResult(NamedTuple):
    reply: Reply
    guesses: Answers


@cache
def build_id(part: str) -> str:
    """Identifies the build of shadercc or of a front end. It is cached, as a process keeps what it loaded."""
    if part == "shadercc":
        return f"{import_module(part).__version__} ({fingerprint()})"
    return f"build {library(part).identity()}"


def serve(builds: dict[str, str], remote_job: bytes) -> bytes | tuple[str, str]:
    """Runs a job and returns its pickled result, or else the part whose build differs and its id here.

    Other versions of shadercc call this too, so it keeps its name, and takes and returns only built-in types.
    """
    for part, build in builds.items():
        try:
            if build_id(part) != build:
                return part, build_id(part)
        except MissingToolError:
            return part, ""
    job, answers, limits = pickle.loads(remote_job)
    guesses: Answers = {}

    def answer(request: FileRequest) -> FileAnswer:
        known: Answers = answers
        return known[request] if request in known else guesses.setdefault(request, _guess(request))

    with _LOCK:
        pool = _pool()
    return pickle.dumps(RemoteResult(pool.run([job], RemoteFileSystem(answer), limits)[0], guesses))


def _guess(request: FileRequest) -> FileAnswer:
    """Guesses that there is no such file, and that no folder is a link."""
    return clean_path(request.path) if request.operation == "resolve" else None


@cache
def _pool() -> Pool:
    from distributed import get_worker

    return Pool(get_worker().state.nthreads)
