"""Microsoft's compilers and Direct3D 11, which a Python for Windows runs under Wine for these tests."""

import atexit
import os
import pickle
import signal
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from shadercc.frontends.recipe import STAGES

FOLDER = Path(__file__).parents[2] / "windows"
IS_INSTALLED = (FOLDER.parents[1] / ".tools/windows/.installed").exists()
_TIMEOUT_SECONDS = 120


class Crashed(Exception):
    pass


class _Server:
    """A process under Wine that answers requests. It starts at the first one, and again after a crash."""

    def __init__(self, *wrapper):
        self._command = [*wrapper, FOLDER / "python", FOLDER / "server.py"]
        self._child = None
        atexit.register(self.close)

    def call(self, *request):
        if not IS_INSTALLED:
            pytest.skip("Wine and Microsoft's compilers are not installed; tests/run installs them")
        child = self._child = self._child or self._start()
        timer = threading.Timer(_TIMEOUT_SECONDS, os.killpg, (child.pid, signal.SIGKILL))
        timer.start()
        try:
            pickle.dump(request, child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (EOFError, OSError):
            self.close()
            raise Crashed(f"{request[0]} crashed, or gave no result in {_TIMEOUT_SECONDS} s") from None
        finally:
            timer.cancel()

    def _start(self):
        return subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            start_new_session=True,
        )  # fmt: skip

    def close(self):
        if child := self._child:
            self._child = None
            with suppress(OSError), child:
                pass


_compilers = _Server()
_device = _Server(FOLDER / "with-display")


def run_compiler(code, stage, target, *flags):
    """Compiles with FXC below hlsl60, and otherwise with DXC. Returns the bytecode or None, and the log."""
    profile = f"{STAGES[stage].profile}_{target[4]}_{target[5]}"
    try:
        return _compilers.call("fxc" if target < "hlsl60" else "dxc", code.encode(), profile, flags)
    except Crashed as crash:
        return None, str(crash)


def compiled(code, stage, target, *flags):
    bytecode, log = run_compiler(code, stage, target, *flags)
    assert bytecode, f"the compiler of {target} rejects this:\n{log}\n{code}"
    return bytecode


def disassembled(bytecode):
    return _compilers.call("disassemble", bytecode)


def listing(bytecode):
    """Returns DXC's disassembly of the bytecode, which starts with its reflection."""
    return _compilers.call("listing", bytecode)


def dispatch(bytecode, buffers):
    """Runs one group on Direct3D 11, and returns the `u` buffers. A key is a register's class and number."""
    return _device.call("dispatch", bytecode, buffers)
