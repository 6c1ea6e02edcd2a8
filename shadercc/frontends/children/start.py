"""Starts a Python module as a child process. It imports little, so that a command can call it first."""

import os
import subprocess
import sys
import tempfile
from typing import IO

FRONT_END_WORKER = "shadercc.frontends.children.isolated_worker"

Started = tuple[subprocess.Popen[bytes], IO[bytes]]  # a process, and the file that it prints to


def python_command(module: str, *arguments: str) -> list[str]:
    # -P keeps the current folder, where a user's file could hide a module, off the path.
    return [sys.executable, "-P", "-m", module, *arguments]


def start_child(module: str, *arguments: str) -> Started:
    command = python_command(module, *arguments)
    home = os.path.abspath(f"{__file__}/../../../..")  # noqa: PTH100  # pathlib is slow to import
    log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  # it lives as long as the process
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log,
        env={**os.environ, "PYTHONPATH": os.pathsep.join([home, *map(str, filter(None, sys.path))])},
    )  # fmt: skip
    return process, log
