"""Recognises a library's crash on Windows, where ctypes catches it and raises an OSError."""

import sys


def is_crash(error: BaseException) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError):
        # ctypes has its own message for the common faults, and gives the others by their negative status.
        return str(error).startswith("exception: ") or (error.winerror or 0) < 0
    return False
