"""The one pool of workers that a run of SCons has."""

import atexit
import signal
import socket
import threading
from contextlib import suppress
from functools import cache

import SCons.Script

from shadercc.build.workers import Pool
from shadercc.frontends import processes

_pools: list[Pool] = []
_LOCK = threading.Lock()


def pool() -> Pool:
    with _LOCK:
        if not _pools or _pools[-1].is_closed:  # under --interactive, a build follows an interrupted one
            _pools.append(Pool(SCons.Script.GetOption("num_jobs") or 1))
            atexit.register(_pools[-1].close)
        return _pools[-1]


@cache
def stop_on_signals() -> object:
    """SCons replaces any handler by one that waits for running actions. A wake-up socket still hears."""
    ear, mouth = socket.socketpair()
    mouth.setblocking(False)

    def listen() -> None:
        while received := ear.recv(1):
            if received[0] in (signal.SIGINT, signal.SIGTERM):
                processes.stop_all()
                for each in _pools:
                    each.close()

    with suppress(ValueError):  # off the main thread, an interrupt waits for the shaders that are running
        signal.set_wakeup_fd(mouth.fileno(), warn_on_full_buffer=False)
        threading.Thread(target=listen, daemon=True).start()
    return mouth  # the cache keeps it open
