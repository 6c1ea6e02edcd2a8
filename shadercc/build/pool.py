"""Long-lived processes, which a shader may crash or hang without harm."""

import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from shadercc.build.jobs import Job, Reply
from shadercc.build.workers import Workers
from shadercc.errors import Interrupted, Place, ShaderError
from shadercc.frontends import processes
from shadercc.spirv.includes import Reader

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_BY_CONTROL_C = (-signal.SIGINT, 0xC000013A)


class Pool(Workers):
    """Up to `count` processes, started when they are first needed. Any number of threads may share it."""

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._free = threading.Semaphore(count)
        self._idle: list[_Process] = []
        self._all: set[_Process] = set()
        self._lock = threading.Lock()
        self.is_closed = False

    def map(self, function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        def unless_closed(item: _Item) -> _Result:
            if self.is_closed:
                raise Interrupted
            with self._free:
                return function(item)

        each_of = self._threads.map if len(items) > 1 else map  # changing threads takes a millisecond
        return list(each_of(unless_closed, items))

    def run(self, batch: Sequence[Job], ask: Reader, seconds: float | None) -> list[Reply]:
        return self.map(lambda job: self._run(job, ask, seconds), batch)

    def _run(self, job: Job, ask: Reader, seconds: float | None) -> Reply:
        with self._lock:
            if self.is_closed:
                raise Interrupted
            process = self._idle.pop() if self._idle else _Process()
            self._all.add(process)
        try:
            reply = process.run(job, ask, seconds)
        except (EOFError, OSError, pickle.UnpicklingError):
            with self._lock:
                self._all.discard(process)
            cause = process.cause_of_death(seconds)
            if self.is_closed or cause is None:
                raise Interrupted from None
            return Reply(ShaderError(cause, Place(job.recipe.file)))
        self._idle.append(process)
        return reply

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            processes.stop_all()
            for process in self._all:
                process.kill()


class _Process:
    def __init__(self) -> None:
        # -P keeps the current folder, where a user's file could hide a module, off the path.
        command = [sys.executable, "-P", "-m", "shadercc.build.worker"]
        folders = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115  # it lives as long as the process
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(folders)},
        )  # fmt: skip

    def run(self, job: Job, ask: Reader, seconds: float | None) -> Reply:
        answer = self._exchange((job, seconds))
        while isinstance(answer, str):  # the path of a file that the job does not carry
            answer = self._exchange(answered(ask, answer))
        return answer

    def _exchange(self, message: object) -> Reply | str:
        assert self._child.stdin and self._child.stdout
        pickle.dump(message, self._child.stdin)
        self._child.stdin.flush()
        answer: Reply | str = pickle.load(self._child.stdout)
        return answer

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def cause_of_death(self, seconds: float | None) -> str | None:
        """None if the user interrupted it."""
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        self.kill()
        with suppress(OSError), self._child:  # closes the pipes, though unsent input has nowhere to go
            pass
        with self._log:
            self._log.seek(0)
            log = self._log.read().decode(errors="replace").strip()
        if re.search(r"^Timeout \(", log, re.MULTILINE):  # as faulthandler says it
            return f"the compiler gave no result in {seconds:g} s"
        status = self._child.returncode
        return (
            None if status in _BY_CONTROL_C else f"the compiler crashed, with status {status}\n{log}".strip()
        )


def answered(ask: Reader, path: str) -> bytes | ShaderError | None:
    """In a form that can be sent to the job that asks."""
    try:
        return ask(path)
    except ShaderError as error:
        return error
    except OSError as error:
        return ShaderError(error.strerror or str(error), Place(path))
