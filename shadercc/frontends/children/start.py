"""Starts a Python module as a child process. It imports little, so that a command can call it first."""

import os
import subprocess
import sys
from contextlib import suppress
from io import RawIOBase

FRONT_END_WORKER = "shadercc.frontends.children.isolated_worker"

Started = tuple[subprocess.Popen[bytes], RawIOBase]  # a process, and the file that it prints to


def python_command(module: str, *arguments: str) -> list[str]:
    # -P keeps the current folder, where a user's file could hide a module, off the path.
    return [sys.executable, "-P", "-m", module, *arguments]


def start_child(module: str, *arguments: str) -> Started:
    command = python_command(module, *arguments)
    home = os.path.abspath(f"{__file__}/../../../..")  # noqa: PTH100  # pathlib is slow to import
    log = _nameless_file()
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log.fileno(),
        env={**os.environ, "PYTHONPATH": os.pathsep.join([home, *map(str, filter(None, sys.path))])},
    )  # fmt: skip
    return process, log


def _nameless_file() -> RawIOBase:
    if sys.platform == "linux":
        with suppress(
            AttributeError, OSError
        ):  # an old C library lacks this call, and a sandbox may forbid it
            return os.fdopen(os.memfd_create("log"), "r+b", buffering=0)
    import tempfile  # which is slow to import

    return tempfile.TemporaryFile(buffering=0)
