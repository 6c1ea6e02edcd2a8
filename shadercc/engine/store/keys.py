"""Computes the keys under which the results of steps are stored."""

from collections.abc import Mapping
from functools import lru_cache

from shadercc.package.pack.spool import digest_of

content_digest = lru_cache(1024)(digest_of)  # many shaders include the same files


def key_of(*parts: object) -> bytes:
    """Returns a digest of values, each of which its `repr` must describe completely."""
    return digest_of(ascii(parts).encode())


def files_key(files: Mapping[str, bytes | None]) -> bytes:
    """Returns a digest of the paths and contents of the files that exist."""
    return key_of(*sorted((path, content_digest(each)) for path, each in files.items() if each is not None))
