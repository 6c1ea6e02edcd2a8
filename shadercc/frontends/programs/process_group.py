"""Starts a program so that it can be killed together with those that it starts."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

_STREAMS: dict[str, Any] = {
    "stdin": subprocess.DEVNULL,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
}

if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import HANDLE
    from weakref import finalize

    from shadercc.frontends.programs import batch_files

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = HANDLE
    _CREATE_SUSPENDED = 4

    class ProcessGroup(subprocess.Popen[bytes]):
        """A job object holds the processes. The first is suspended until it is in, so that none escapes."""

        _handle: int

        def __init__(self, arguments: Sequence[str], environment: Mapping[str, str] | None) -> None:
            flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
            super().__init__(
                batch_files.command_line(arguments), env=environment, creationflags=flags, **_STREAMS
            )
            self._job = HANDLE(_kernel.CreateJobObjectW(None, None))
            finalize(self, _kernel.CloseHandle, self._job)
            _kernel.AssignProcessToJobObject(self._job, HANDLE(self._handle))
            ctypes.windll.ntdll.NtResumeProcess(HANDLE(self._handle))

        def kill_all(self) -> None:
            _kernel.TerminateJobObject(self._job, 1)

else:

    class ProcessGroup(subprocess.Popen[bytes]):
        def __init__(self, arguments: Sequence[str], environment: Mapping[str, str] | None) -> None:
            super().__init__(arguments, env=environment, start_new_session=True, **_STREAMS)

        def kill_all(self) -> None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
