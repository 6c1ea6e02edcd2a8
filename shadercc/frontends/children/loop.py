"""Runs in a child process, and serves tasks until its input ends, even in the middle of one.

`process.py` is the other end. For each task the child sends a `FileRequest` for each file that it needs, one
at a time, and then a pair: the result or a ShaderError, and the memory that it now holds.
"""

import faulthandler
import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO

from shadercc.errors import ShaderError, SourceLocation
from shadercc.frontends.children.memory import MemoryGuard, used_memory
from shadercc.frontends.children.pipes import Pipes
from shadercc.frontends.libraries.crashes import is_crash
from shadercc.sources.file_system import (
    FileAnswer,
    FileRequest,
    FileSystem,
    RemoteFileSystem,
    requesting_reader,
)

Handler = Callable[[Any, FileSystem], object]


def serve(pipes: Pipes, prepare: Callable[[], Handler]) -> None:
    """Serves the parent's tasks. `prepare` does the slow part of the start, and returns their handler."""
    requests, replies = pipes
    inbox, guard = SimpleQueue[bytes](), MemoryGuard()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    threading.Thread(target=guard.watch, daemon=True).start()
    handle = prepare()

    def send(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    def ask_parent(request: FileRequest) -> FileAnswer:
        send(request)
        answer: FileAnswer = pickle.loads(inbox.get())
        return answer

    while True:
        task, file, folder, is_remote, limits = pickle.loads(inbox.get())
        files = RemoteFileSystem(ask_parent) if is_remote else FileSystem(requesting_reader(ask_parent))
        os.ftruncate(2, os.lseek(2, 0, os.SEEK_SET))  # a crash is reported with only its own task's output
        with suppress(OSError):  # the parent reads the files, so a folder that is gone does no harm
            os.chdir(folder)
        if limits.seconds:
            faulthandler.dump_traceback_later(limits.seconds, exit=True)  # which works while a library hangs
        guard.set_limit(limits.memory)
        result = _result(handle, task, files, file)
        guard.set_limit(None)
        faulthandler.cancel_dump_traceback_later()
        os.chdir(sys.base_prefix)  # Windows cannot remove a folder that a process is in
        send((result, used_memory()))


def _listen(requests: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)  # the parent has ended or was killed, and a hung compiler must not outlive it


def _result(handle: Handler, task: object, files: FileSystem, file: str) -> object:
    try:
        return handle(task, files)
    except ShaderError as error:
        return error
    except Exception as error:
        if is_crash(error):  # the library's memory cannot be trusted with another task
            print(error, file=sys.stderr, flush=True)
            os._exit(1)
        if sys.flags.dev_mode:
            raise
        return ShaderError(f"internal error: {error!r}; PYTHONDEVMODE=1 shows where", SourceLocation(file))
