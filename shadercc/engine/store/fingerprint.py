"""Identifies this package's code, so that any change to the compiler rebuilds its outputs.

A compiled core counts as the sources that it was compiled from, whatever lies beside it. So both builds of
one version share a store and a cluster.
"""

import hashlib
import os
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cache

# Every build reads these hundreds of files, and a Path is slow to make.
# ruff: noqa: PTH100, PTH123

COMPILED_SOURCES = "compiled_sources.txt"  # in a package whose core is compiled: lines of a name and a digest


@cache
def fingerprint() -> str:
    package, digests = os.path.abspath(f"{__file__}/../../.."), dict[str, str]()
    with suppress(FileNotFoundError), open(f"{package}/{COMPILED_SOURCES}", encoding="utf-8") as record:
        digests = dict(map(str.split, record))
    digests |= source_digests(package, skipped=digests)
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]


def source_digests(package: str, skipped: Container[str] = ()) -> dict[str, str]:
    """Hashes the code and the tables of a package, by their paths within it."""
    return {name: _digest(f"{package}/{name}") for name in _source_files(package) if name not in skipped}


def _digest(path: str) -> str:
    with open(path, "rb", buffering=0) as file:
        content = file.readall()
    # Checkouts with Windows line endings share a cache with the others.
    return hashlib.sha256(content.replace(b"\r\n", b"\n") if b"\r" in content else content).hexdigest()


def _source_files(folder: str, prefix: str = "") -> Iterator[str]:
    for entry in os.scandir(folder):
        if entry.name.endswith((".py", ".json")):
            yield prefix + entry.name
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _source_files(entry.path, f"{prefix}{entry.name}/")
