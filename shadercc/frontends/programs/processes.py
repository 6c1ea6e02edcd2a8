"""Runs programs, and stops them after a time limit or an interrupt."""

import locale
import subprocess
from collections.abc import Mapping, Sequence

from shadercc.errors import Interrupted
from shadercc.frontends.programs.process_group import ProcessGroup

TimeoutExpired = subprocess.TimeoutExpired

_running: set[ProcessGroup] = set()


def run(
    arguments: Sequence[str], environment: Mapping[str, str] | None, seconds: float | None
) -> tuple[int, str]:
    """Runs a program. Returns its exit status, and what it printed."""
    with ProcessGroup(arguments, environment) as process:
        _running.add(process)
        try:
            printed = process.communicate(timeout=seconds)[0]
            if process not in _running:
                raise Interrupted
        except BaseException:
            _stop(process)
            raise
        _running.discard(process)
    return process.returncode, _decoded(printed).strip()


def _decoded(printed: bytes) -> str:
    """Decodes a log. On Windows, some compilers print UTF-8 and others the system's code page."""
    try:
        return printed.decode()
    except UnicodeDecodeError:
        return printed.decode(locale.getencoding(), errors="replace")


def stop_all() -> None:
    for process in list(_running):
        _stop(process)


def _stop(process: ProcessGroup) -> None:
    _running.discard(process)
    process.kill_all()
