"""Identifies this package's code, so that any change to the compiler rebuilds its outputs."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def fingerprint() -> str:
    package, digest = Path(__file__).parents[2], hashlib.sha256()
    for path in sorted([*package.rglob("*.py"), *package.rglob("*.json")], key=Path.as_posix):
        # Checkouts with Windows line endings share a cache with the others.
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
