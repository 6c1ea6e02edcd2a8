"""Runs a program so that it can be stopped, with those that it starts."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from shadercc.errors import Interrupted

TimeoutExpired = subprocess.TimeoutExpired

_running: set[subprocess.Popen[bytes]] = set()


def run(
    arguments: Sequence[str], environment: Mapping[str, str] | None, seconds: float | None
) -> tuple[int, str]:
    """Its exit status, and what it printed."""
    with subprocess.Popen(
        arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        env=environment, start_new_session=True,
    ) as process:  # fmt: skip
        _running.add(process)
        try:
            printed = process.communicate(timeout=seconds)[0]
            if process not in _running:
                raise Interrupted
        except BaseException:
            _stop(process)
            raise
        _running.discard(process)
    return process.returncode, printed.decode(errors="replace").strip()


def stop_all() -> None:
    for process in list(_running):
        _stop(process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    _running.discard(process)
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
