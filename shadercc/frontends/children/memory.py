"""Measures this process's memory, and ends the process when it exceeds a limit.

The system's own limits are unsuitable. macOS ignores them, they count address space that is only reserved,
and a library that is refused memory crashes in a way that hides the cause.
"""

import ctypes
import os
import sys
import threading
import time

from shadercc.frontends.children.limits import OUT_OF_MEMORY
from shadercc.sources.limits import MIB

_POLL_SECONDS = 0.02

if sys.platform == "win32":

    def _used_bytes() -> int:
        counters = (ctypes.c_size_t * 9)()  # a PROCESS_MEMORY_COUNTERS
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.K32GetProcessMemoryInfo(this_process, counters, ctypes.sizeof(counters))
        return int(counters[7])  # PagefileUsage, which is the committed memory

elif sys.platform == "darwin":

    def _used_bytes() -> int:
        usage = (ctypes.c_uint64 * 12)()  # a rusage_info_v0
        ctypes.CDLL(None).proc_pid_rusage(os.getpid(), 0, usage)
        return int(usage[9])  # ri_phys_footprint, which counts compressed pages too

else:

    def _used_bytes() -> int:
        # getrusage would not do: its peak starts at the size of the process that started this one.
        with open("/proc/self/statm", "rb", buffering=0) as file:  # noqa: PTH123  # pathlib is slow to import
            return int(file.read(256).split()[1]) * os.sysconf("SC_PAGE_SIZE")


def used_memory() -> int:
    """Returns this process's memory, in MiB."""
    return _used_bytes() // MIB


class MemoryGuard:
    """Enforces a limit from a thread of its own, which runs while a library does. It sleeps between tasks."""

    def __init__(self) -> None:
        self._limit: int | None = None
        self._has_limit = threading.Event()

    def set_limit(self, limit: int | None) -> None:
        self._limit = limit
        (self._has_limit.set if limit else self._has_limit.clear)()

    def watch(self) -> None:
        while self._has_limit.wait():
            time.sleep(_POLL_SECONDS)
            if (limit := self._limit) and used_memory() > limit:
                os._exit(OUT_OF_MEMORY)
