"""Long-lived child processes, which a shader may crash, hang or exhaust without harm to the caller.

Each runs `loop.py`, and ends when its input closes, so that none outlives a killed parent.
"""

import atexit
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import Any
from weakref import WeakSet

from shadercc.errors import Interrupted, ShaderError, SourceLocation
from shadercc.frontends.children.limits import OUT_OF_MEMORY, Limits
from shadercc.frontends.children.start import Started, start_child
from shadercc.sources.file_system import FileRequest, FileSystem

_BY_CONTROL_C = (-signal.SIGINT, 0xC000013A)
_LONGEST_LOG = 4000  # characters of what a child printed before it crashed
_LOCK = threading.RLock()  # a fork waits for it, so that it never copies pipes that are not yet recorded
_owners: "WeakSet[Children]" = WeakSet()


class Children:
    """Processes that run one module. Any number of threads may share them, and each takes one at a time."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._idle: list[_Child] = []
        self._all: set[_Child] = set()
        self.is_closed = False

    def __len__(self) -> int:
        return len(self._all)

    def adopt(self, started: Started) -> None:
        """Takes over a child that was started ahead of its first task."""
        _register_exit_and_fork_handlers()
        with _LOCK:
            self._idle.append(self._add(started))

    def run(self, task: object, file: str, files: FileSystem, limits: Limits) -> Any:
        """Runs a task in a child, and returns its result. A child's death is a ShaderError in `file`."""
        child = self._take(limits)
        try:
            result = child.run(task, file, files, limits)
        except BaseException:  # an interrupt, or a fault of `files`, also leaves it in the middle of the task
            self._discard(child)
            raise
        if child.is_reusable(limits):
            self._idle.append(child)
        else:
            self._discard(child)
        if isinstance(result, ShaderError):
            raise result
        return result

    def stop_idle(self) -> None:
        with _LOCK:
            while self._idle:
                self._discard(self._idle.pop())

    def stop_all(self) -> None:
        """Kills every child. Tasks that are running raise Interrupted."""
        with _LOCK:
            self.stop_idle()
            for child in self._all:
                child.interrupt()

    def close(self) -> None:
        """Kills every child, and makes later tasks raise Interrupted too."""
        self.is_closed = True
        self.stop_all()

    def abandon(self) -> None:
        """Forgets the children in a forked process, which must neither use them nor keep them alive."""
        for child in self._all:
            child.abandon()
        self._idle, self._all = [], set()

    def _take(self, limits: Limits) -> "_Child":
        _register_exit_and_fork_handlers()
        with _LOCK:
            if self.is_closed:
                raise Interrupted
            while self._idle:
                if (child := self._idle.pop()).is_reusable(limits):
                    return child
                self._discard(child)
            return self._add(start_child(self._module))

    def _add(self, started: Started) -> "_Child":
        _owners.add(self)
        self._all.add(child := _Child(started))
        return child

    def _discard(self, child: "_Child") -> None:
        with _LOCK:
            child.close()
            self._all.discard(child)


@cache
def _register_exit_and_fork_handlers() -> None:
    """Arranges for the host's exit and its forks, once it has a child."""

    def stop_idle() -> None:
        for each in list(_owners):
            each.stop_idle()

    def abandon() -> None:
        for each in _owners:
            each.abandon()
        _LOCK.release()

    atexit.register(stop_idle)
    if sys.platform != "win32":
        os.register_at_fork(before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=abandon)


class _Child:
    def __init__(self, started: Started) -> None:
        self._process, self._log = started
        self._requests: Any = self._process.stdin
        self._replies: Any = self._process.stdout
        self._memory = 0  # MiB, after its last task
        self._is_interrupted = False

    def is_reusable(self, limits: Limits) -> bool:
        """Returns whether it is alive and small: memory that one shader left counts against the next."""
        return self._process.poll() is None and not (limits.memory and 2 * self._memory > limits.memory)

    def run(self, task: object, file: str, files: FileSystem, limits: Limits) -> Any:
        answer = self._exchange((task, file, _current_folder(), files.is_remote, limits), file, limits)
        while isinstance(answer, FileRequest):
            answer = self._exchange(files.answer(answer), file, limits)
        result, self._memory = answer
        return result

    def _exchange(self, message: object, file: str, limits: Limits) -> Any:
        try:
            # As bytes, so that the thread which listens in the child imports nothing.
            pickle.dump(pickle.dumps(message), self._requests)
            self._requests.flush()
            return pickle.load(self._replies)
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)  # for its own status, which comes after its pipes close
        self._kill()
        if self._is_interrupted or self._process.returncode in _BY_CONTROL_C:
            raise Interrupted
        self._log.seek(0)
        log = self._log.read().decode(errors="replace").strip()
        raise ShaderError(_failure_cause(self._process.returncode, log, limits), SourceLocation(file))

    def interrupt(self) -> None:
        self._is_interrupted = True
        self._kill()

    def _kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self._kill()
        self._close_files()

    def abandon(self) -> None:
        self._process.returncode = 0  # so that it is neither waited for nor killed
        self._close_files()

    def _close_files(self) -> None:
        # This bypasses the buffers: unsent bytes must be dropped, and a fork may have copied a held lock.
        for each in (self._requests.raw, self._replies.raw, self._log):
            each.close()


def _current_folder() -> str:
    """Returns the current folder, or "" if it has been removed."""
    try:
        return os.getcwd()  # noqa: PTH109  # quicker, and every task needs it
    except FileNotFoundError:
        return ""


def _failure_cause(status: int, log: str, limits: Limits) -> str:
    if status == OUT_OF_MEMORY:
        return (
            f"the compiler needed more than {limits.memory} MiB of memory; do macros or includes expand "
            "to too much? To allow more, set --memory-limit, SHADERMEMORYLIMIT or load's memory_limit"
        )
    if re.search(r"Timeout \(\d+:", log):  # faulthandler's message
        return f"the compiler gave no result in {limits.seconds:g} s"
    how = f"signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"status {status}"
    return f"the compiler crashed, with {how}\n{log[-_LONGEST_LOG:]}".strip()
