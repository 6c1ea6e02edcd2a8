"""Asks Windows how a path is spelt on the disk, since it finds a file under any letter case."""

import ctypes
import os
import sys
from ctypes import wintypes

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32")
_kernel.FindFirstFileW.restype = wintypes.HANDLE
_INVALID_HANDLE = wintypes.HANDLE(-1).value


def stored_case(path: str) -> str:
    """Changes only the case of a path with forward slashes. `realpath` would follow links and drives too."""
    drive, rest = os.path.splitdrive(path)
    drive, names = drive.upper() if len(drive) == 2 else drive, list[str]()
    for name in rest.split("/"):
        stored = _stored_name(drive + "/".join([*names, name])) if name.strip(".") else name
        names.append(stored if stored.lower() == name.lower() else name)  # a wildcard would match others
    return drive + "/".join(names)


def _stored_name(path: str) -> str:
    """Returns the last part of a path as the disk spells it, or "" if there is no such file or folder."""
    entry = wintypes.WIN32_FIND_DATAW()
    search = _kernel.FindFirstFileW(path, ctypes.byref(entry))
    if search == _INVALID_HANDLE:
        return ""
    _kernel.FindClose(wintypes.HANDLE(search))
    return str(entry.cFileName)
