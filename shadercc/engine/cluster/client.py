"""Sends jobs to a Dask scheduler, from an event loop in a thread of its own."""

import asyncio
import concurrent.futures
import logging
import pickle
import sys
import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

import dask.config
import dask.utils
import distributed

from shadercc.engine.cluster.server import Answers, RemoteJob, RemoteResult, build_id
from shadercc.engine.workers.jobs import Job, Reply
from shadercc.errors import Interrupted, MissingToolError, ShaderError, SourceLocation
from shadercc.frontends.children.limits import Limits
from shadercc.sources.file_system import FileSystem

_MOST_IN_FLIGHT = 512  # jobs, each of which holds its files in the scheduler's memory
_POLL_SECONDS = 0.5
_SILENT_SECONDS = 30  # how long the scheduler may be silent, or have no worker
# The task is text, so that the scheduler needs no shadercc. A worker that lacks shadercc, or that has another
# Python, can then still report that.
_TASK = """worker().address, worker().name, (
    resolve_name("shadercc.engine.cluster.server:serve")(builds, remote_job)
    if find_spec("shadercc") else ("shadercc", "")
)"""
_NAMES = {"worker": distributed.get_worker, "resolve_name": resolve_name, "find_spec": find_spec}


class Connection:
    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._workers: set[str] = set()
        self._refusals: dict[str, dict[str, str]] = {}  # by part and by worker's address
        self._is_open = asyncio.Event()
        self._slots = asyncio.Semaphore(_MOST_IN_FLIGHT)
        self._ended = concurrent.futures.Future[Exception]()  # holds what every batch then raises

    def open(self) -> None:
        """Starts to connect in the background. Call it before any other method."""
        for name in ("distributed", "distributed.client"):  # they log tracebacks for what is reported here
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda *_: None)
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._monitor = asyncio.run_coroutine_threadsafe(self._monitor_scheduler(), self._loop)

    def run(self, batch: Sequence[Job], files: FileSystem, limits: Limits) -> list[Reply]:
        async def run_all() -> list[Reply]:
            await self._is_open.wait()
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(self._run(each, files, limits)) for each in batch]
            return [each.result() for each in tasks]

        if not self._ended.done():
            replies = asyncio.run_coroutine_threadsafe(run_all(), self._loop)
            either: list[concurrent.futures.Future[Any]] = [replies, self._ended]
            concurrent.futures.wait(either, return_when=concurrent.futures.FIRST_COMPLETED)
            if replies.cancel() or replies.cancelled():
                self._end(self._lost())
            elif isinstance(failure := replies.exception(), ExceptionGroup):
                raise self._ended.result() if self._ended.done() else failure.exceptions[0]
            else:
                return replies.result()
        raise self._ended.result()

    def close(self) -> None:
        """Disconnects, upon which the scheduler drops the jobs that have not begun."""

        async def leave() -> None:
            if self._is_open.is_set():
                await self._client.close()

        self._end(Interrupted())
        self._monitor.cancel()
        with suppress(Exception):
            asyncio.run_coroutine_threadsafe(leave(), self._loop).result(2)

    def _end(self, error: Exception) -> None:
        with suppress(concurrent.futures.InvalidStateError):  # the first cause stands
            self._ended.set_result(error)

    def _lost(self) -> ConnectionError:
        return ConnectionError(f"lost the connection to the cluster at {self._address}")

    async def _monitor_scheduler(self) -> None:
        """Connects, and then polls the scheduler.

        Dask would wait for ever if it is silent or has no workers.
        """
        try:
            # Dask's own default is half a minute.
            limit = dask.config.get("distributed.comm.timeouts.connect", "4s", config=dask.config.collect())
            seconds = dask.utils.parse_timedelta(limit)
            client: Any = distributed.Client
            self._client = client(self._address, timeout=seconds, asynchronous=True, set_as_default=False)
            await asyncio.wait_for(self._client, seconds + 1)  # its own limit leaves out the handshake
        except Exception as error:  # a wrong address or TLS setting may raise anything
            cause = str(error.__cause__ or error).strip() or "no answer"
            self._end(ConnectionError(f"cannot reach the cluster at {self._address}: {cause}"))
            return
        last_had_workers = time.monotonic()
        while time.monotonic() < last_had_workers + _SILENT_SECONDS:
            try:
                self._workers = set(await asyncio.wait_for(self._client.nthreads(), _SILENT_SECONDS))
            except Exception:
                self._end(self._lost())
                return
            self._is_open.set()
            last_had_workers = time.monotonic() if self._workers else last_had_workers
            await asyncio.sleep(_POLL_SECONDS)
        self._end(
            ConnectionError(f"the cluster at {self._address} has had no worker for {_SILENT_SECONDS} s")
        )

    async def _run(self, job: Job, files: FileSystem, limits: Limits) -> Reply:
        """Sends a job, and again with the right answers until the worker has guessed nothing wrong."""
        answers: Answers = {}
        tool = job.recipe.front_end
        try:
            parts = ["shadercc", tool] if tool and isinstance(tool, str) else ["shadercc"]
            builds = {each: build_id(each) for each in parts}
            async with self._slots:
                while True:
                    remote_job = RemoteJob(job, answers, limits)
                    reply, guesses = await self._send(builds, pickle.dumps(remote_job))
                    answers |= {each: files.answer(each) for each in guesses}
                    if all(answers[each] == guess for each, guess in guesses.items()):
                        return reply
        except MissingToolError as error:
            return Reply(error)
        except distributed.KilledWorker:
            return Reply(
                ShaderError("every worker that took this shader died", SourceLocation(job.recipe.file))
            )

    async def _send(self, builds: dict[str, str], remote_job: bytes) -> RemoteResult:
        task = partial(eval, _TASK, {**_NAMES, "builds": builds, "remote_job": remote_job})
        while True:
            allowed = self._allowed(builds)
            future = self._client.submit(task, key=f"shadercc-{uuid.uuid4().hex}", workers=allowed)
            result = asyncio.ensure_future(self._result(future))
            try:
                while not result.done() and (allowed is None or not self._workers.isdisjoint(allowed)):
                    await asyncio.wait([result], timeout=_POLL_SECONDS)
                if not result.done():
                    continue  # all the workers that were allowed to run it have gone
            finally:
                result.cancel()
                future.release()
            address, name, answer = result.result()
            if isinstance(answer, bytes):
                outcome: RemoteResult = pickle.loads(answer)
                return outcome
            part, found = answer
            self._refuse(address, name, part, found, builds)

    async def _result(self, future: Any) -> Any:
        try:
            return await future
        except distributed.KilledWorker:
            raise
        except Exception as error:
            if future.status != "error":
                raise self._lost() from None
            raise ConnectionError(f"a worker of the cluster at {self._address} failed: {error!r}") from None

    def _refuse(self, address: str, name: object, part: str, found: str, builds: dict[str, str]) -> None:
        if address not in self._refusals.setdefault(part, {}):
            who = address if name == address else f"'{name}' at {address}"
            has = f"{part} {found}" if found else f"no {part}"
            text = f"the worker {who} is refused: it has {has}, and this machine has {builds[part]}"
            self._refusals[part][address] = text
            self._workers.add(address)
            if self._workers - self._refused(builds).keys():
                sys.stderr.write(f"shadercc: warning: {text}\n")
                self._refusals[part][address] = ""

    def _refused(self, builds: dict[str, str]) -> dict[str, str]:
        """Maps each refused worker to the reason, which is empty if it has been printed already."""
        return {address: text for part in builds for address, text in self._refusals.get(part, {}).items()}

    def _allowed(self, builds: dict[str, str]) -> list[str] | None:
        """Returns the workers that may run a job, or None if all may."""
        refused = self._refused(builds)
        if self._workers.isdisjoint(refused):
            return None
        if self._workers <= refused.keys():
            causes = filter(None, refused.values())
            raise ConnectionError("; ".join([f"no worker at {self._address} can build this", *causes]))
        return sorted(self._workers - refused.keys())
