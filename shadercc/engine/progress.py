"""Prints a long build's progress and its summary. A shader here is one stage in one variant."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable

from shadercc.engine.plans.plan import Plan

LONG_BUILD = 5  # seconds, by default
_SLOWEST_LISTED = 5


class Progress:
    """Counts the shaders that are built, unchanged and failed. Any number of threads may share it."""

    def __init__(self, write: Callable[[str], object], interval: float | None) -> None:
        """Prints once per `interval` seconds. With None, prints nothing."""
        self._print = write
        self._interval = float("inf") if interval is None else interval
        self._lock = threading.Lock()
        self._began = self._reported = time.monotonic()
        self._total = self._done = 0
        self._finished: dict[int, int] = {}  # each plan's number of shaders
        self._built: set[int] = set()
        self._failed: set[tuple[int, int]] = set()  # plans and shaders
        self._waiting: dict[int, float] = {}  # each unfinished plan's progress, in shaders
        self._seconds = Counter[str]()

    def expect(self, plan: Plan) -> None:
        self._total += plan.shader_count
        self._waiting[id(plan)] = 0

    def advance(self, plan: Plan, share: float, file: str, seconds: float) -> None:
        """Records a finished job, which was this fraction of its plan."""
        with self._lock:
            self._seconds[file] += round(1e6 * seconds)
            if id(plan) in self._waiting:
                self._waiting[id(plan)] += share * plan.shader_count
            if time.monotonic() - self._reported >= self._interval:
                self._reported = time.monotonic()
                done = self._done + int(sum(self._waiting.values()))
                self._print(
                    f"shadercc: {done:,} of {self._total:,} shaders, {self._reported - self._began:.0f} s\n"
                )

    def fail(self, plan: Plan, outputs: Iterable[int]) -> None:
        """Records failed outputs. A shader has failed if any of its targets has, in any step."""
        with self._lock:
            self._failed.update((id(plan), each % plan.shader_count) for each in outputs)

    def finish(self, plan: Plan, has_built: bool) -> None:
        with self._lock:
            if self._waiting.pop(id(plan), None) is not None:
                self._finished[id(plan)] = plan.shader_count
                self._done += plan.shader_count
            self._built.update([id(plan)] * has_built)

    def print_summary(self) -> None:
        seconds, failed = time.monotonic() - self._began, Counter(plan for plan, _ in self._failed)
        if seconds >= self._interval and (self._built or failed):
            good = {plan: count - failed[plan] for plan, count in self._finished.items()}
            built = sum(good.get(each, 0) for each in self._built)
            outcomes = f"{built:,} built, {sum(good.values()) - built:,} unchanged, {failed.total():,} failed"
            slowest = (
                f"{each / 1e6:8.2f} s  {file}\n" for file, each in self._seconds.most_common(_SLOWEST_LISTED)
            )
            self._print(f"shadercc: {outcomes}, in {seconds:.1f} s. The slowest, with all their variants:\n")
            self._print("".join(slowest))
