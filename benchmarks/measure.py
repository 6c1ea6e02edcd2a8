"""Runs a command, and measures its time and the memory of all its processes."""

import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median
from threading import Event
from typing import NamedTuple

import psutil

from benchmarks.tools import ENVIRONMENT

MEMORY_KIND = "PSS" if psutil.LINUX else "RSS"
_FIRST_PAUSE, _USUAL_PAUSE = 0.02, 0.25  # seconds between samples


class BenchmarkError(Exception):
    """A pipeline failed, so there is no figure to give."""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def median_cost(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def run(command: Sequence[str], folder: Path, check: bool = True) -> float:
    """Runs a command, and returns the seconds that it took."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        status = subprocess.call(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        seconds = time.perf_counter() - start
        if status and check:
            log.seek(0)
            tail = log.read()[-2000:].decode(errors="replace")
            raise BenchmarkError(f"{' '.join(command[:5])} ended with status {status}:\n{tail}")
    return seconds


def measure(command: Sequence[str], folder: Path) -> Cost:
    done, others = Event(), _descendants()  # an earlier section may have left a front end's process idle
    with ThreadPoolExecutor(1) as sampler:
        peak = sampler.submit(_peak_of_descendants, done, others)
        try:
            seconds = run(command, folder)
        finally:
            done.set()
    return Cost(seconds, peak.result() / 1e6)


def _descendants() -> set[psutil.Process]:
    return set(psutil.Process().children(recursive=True))


def _peak_of_descendants(done: Event, others: set[psutil.Process]) -> int:
    peak, pause = 0, _FIRST_PAUSE
    while not done.wait(pause):
        start = time.thread_time()
        peak = max(peak, sum(map(_bytes_of, _descendants() - others)))
        # Large processes take long to read, so wait long enough to stay under 2% of a core.
        pause = max(min(2 * pause, _USUAL_PAUSE), 50 * (time.thread_time() - start))
    return peak


def _bytes_of(process: psutil.Process) -> int:
    with suppress(psutil.Error):  # it may have ended
        return process.memory_full_info().pss if psutil.LINUX else process.memory_info().rss
    return 0
