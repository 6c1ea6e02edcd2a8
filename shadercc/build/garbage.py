"""Tunes the cycle collector, which at its defaults takes up to a quarter of a build."""

import gc


def collect_garbage_rarely() -> None:
    gc.set_threshold(100_000, 20, 20)
