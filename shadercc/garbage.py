"""Tunes the cycle collector, which at its defaults takes up to a quarter of a build."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_garbage_rarely() -> None:
    """For a process whose objects live long, or that soon ends."""
    gc.set_threshold(100_000, 20, 20)


def collect_garbage_young() -> None:
    """For a worker. A job's garbage costs a quarter as much while it is still in the processor's cache."""
    gc.set_threshold(3000, 50, 50)


@contextmanager
def not_collecting() -> Iterator[None]:
    """For one translation, nearly all of whose objects live to its end."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
