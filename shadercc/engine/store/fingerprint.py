"""Identifies this package's code, so that any change to the compiler rebuilds its outputs."""

import hashlib
import os
from collections.abc import Iterator
from functools import cache

# Every build reads these hundreds of files, and a Path is slow to make.
# ruff: noqa: PTH100, PTH123


@cache
def fingerprint() -> str:
    digest = hashlib.sha256()
    for path in _source_files(os.path.abspath(f"{__file__}/../../..")):
        with open(path, "rb", buffering=0) as file:
            content = file.readall()
        # Checkouts with Windows line endings share a cache with the others.
        digest.update(content.replace(b"\r\n", b"\n") if b"\r" in content else content)
    return digest.hexdigest()[:16]


def _source_files(folder: str) -> Iterator[str]:
    for entry in sorted(os.scandir(folder), key=lambda each: each.name):
        if entry.name.endswith((".py", ".json")):
            yield entry.path
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _source_files(entry.path)
