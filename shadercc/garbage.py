"""Tunes the cycle collector, which at its defaults takes up to a quarter of a build."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_garbage_rarely() -> None:
    gc.set_threshold(100_000, 20, 20)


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
