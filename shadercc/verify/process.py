"""Keeps a driver in a child process, which a shader may crash or hang without harm."""

import pickle
import subprocess
import threading
from contextlib import suppress

from shadercc.frontends.children.start import start_child
from shadercc.verify.failures import Rejected
from shadercc.verify.scenario import Observed, Program, Scenario


class RunnerProcess:
    """Starts `python -m shadercc.verify.worker` when needed, and again after it died."""

    def __init__(self, runner: str, seconds: float) -> None:
        self._runner = runner
        self._seconds = seconds
        self._child: subprocess.Popen[bytes] | None = None

    def run(self, program: Program, scenario: Scenario) -> Observed:
        child = self._child = self._child or self._start()
        assert child.stdin and child.stdout
        timer = threading.Timer(self._seconds, child.kill)
        timer.start()
        try:
            pickle.dump((program, scenario), child.stdin)
            child.stdin.flush()
            reply: Observed | Exception = pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            timed_out = timer.finished.wait(0.1)
            self.close()
            raise Rejected(
                f"no result in {self._seconds:g} s" if timed_out else "the driver crashed"
            ) from None
        finally:
            timer.cancel()
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _start(self) -> "subprocess.Popen[bytes]":
        child, log = start_child("shadercc.verify.worker", self._runner)
        log.close()  # a driver's chatter is of no use, and errors come back as replies
        assert child.stdout
        child.stdout.read(1)  # it has loaded the driver, which the time limit should not count
        return child

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
            with suppress(OSError):  # unsent input has nowhere to go
                child.__exit__(None, None, None)
            child.wait()
