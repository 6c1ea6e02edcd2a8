"""Tunes the cycle collector, which at its defaults takes up to a quarter of a build.

Only our own processes change it for good. In a host's process, the context managers restore it.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = (100_000, 20, 20)
_MANY_OBJECTS = 10_000


def collect_garbage_rarely() -> None:
    """Tunes one of our processes whose objects live long, or that soon ends."""
    gc.set_threshold(*_RARELY)


def collect_garbage_young() -> None:
    """Tunes a worker. A job's garbage costs a quarter as much while it is still in the processor's cache."""
    gc.set_threshold(3000, 50, 50)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Raises the thresholds for one call. Of calls that overlap, only the first restores them."""
    before = gc.get_threshold()
    if before == _RARELY or before[0] == 0:  # with 0, the host has turned collection off
        yield
        return
    gc.set_threshold(*_RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*before)


@contextmanager
def making_lasting_objects() -> Iterator[None]:
    """Pauses the collector for a call whose objects live as long as the process, such as SCons's nodes.

    If they are many, they go straight to the oldest generation. Otherwise the collector would walk them once
    for each generation, and then take their number as a reason for a full collection.
    """
    with not_collecting():
        yield
        if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():  # what a host froze stays so
            gc.freeze()
            gc.unfreeze()


@contextmanager
def not_collecting() -> Iterator[None]:
    """Pauses the collector for a call, such as a translation, whose objects nearly all live to its end."""
    if not gc.isenabled():  # the host or an overlapping call has paused it, and will resume it
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
