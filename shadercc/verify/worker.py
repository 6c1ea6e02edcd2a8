"""The child process: runs programs on one runner until its input ends."""

import os
import pickle
import signal
import sys
from importlib import import_module

from shadercc.errors import MissingToolError
from shadercc.verify.failures import CannotRun, Misread, NoDriver, Rejected
from shadercc.verify.scenario import Observed, Runner


def _start(name: str) -> Runner | NoDriver:
    try:
        runner: Runner = import_module(f"shadercc.verify.runners.{name}").start()
    except (ImportError, OSError, MissingToolError) as error:
        return NoDriver(f"cannot start the {name} runner: {error}")
    return runner


def main(name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # drivers print, and must not write into the replies
    runner = _start(name)
    replies.write(b"!")
    replies.flush()
    while requests.peek(1):
        program, scenario = pickle.load(requests)
        try:
            reply: Observed | Exception = (
                runner if isinstance(runner, NoDriver) else runner.run(program, scenario)
            )
        except (CannotRun, Rejected, Misread, NoDriver) as failure:
            reply = failure
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    main(sys.argv[1])
