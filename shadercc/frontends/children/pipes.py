"""A child process's first step. It imports little, so that slow work can begin before other imports."""

import os
import signal
import sys
from io import BufferedReader, BufferedWriter

Pipes = tuple[BufferedReader, BufferedWriter]  # for requests and for replies


def take_pipes() -> Pipes:
    """Returns private copies of the parent's pipes, and takes the standard streams away from them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C stops
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # compilers print, and must not write into the replies
    # On Windows, a library that looks at standard input as it loads would wait for the listener's read.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.SetErrorMode(msvcrt.SEM_NOGPFAULTERRORBOX)  # or a crash would wait for a click
    return requests, replies
