"""Identifies a compiler's build by a checksum of its files, which is the same on every machine."""

import os
import sys
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ctypes import CDLL


def checksum(*paths: str) -> str:
    stamps = ((each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in map(os.stat, paths))
    return _checksum(paths, tuple(stamps))


@cache
def _checksum(paths: tuple[str, ...], _stamps: object) -> str:
    total = 0
    for path in paths:
        total = zlib.crc32(Path(path).read_bytes(), total)
    return f"{total:08x}"


def files_of(library: "CDLL", symbols: Iterable[str]) -> list[str]:
    """Returns the files that define the symbols, which may be other libraries that this one loads."""
    import ctypes  # a process that loads no library does without it

    if sys.platform == "win32":
        name = ctypes.create_unicode_buffer(32768)
        ctypes.windll.kernel32.GetModuleFileNameW(ctypes.c_void_p(library._handle), name, len(name))
        return [name.value]
    files = []
    for function in filter(None, (getattr(library, symbol, None) for symbol in symbols)):
        info = (ctypes.c_char_p * 4)()  # a Dl_info, which starts with the file's name
        ctypes.CDLL(None).dladdr(ctypes.cast(function, ctypes.c_void_p), info)
        files.append(os.fsdecode(info[0] or b""))
    return list(dict.fromkeys(files))
