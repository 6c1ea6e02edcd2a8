"""The child process: runs programs on one runner until its input ends."""

import os
import pickle
import signal
import sys
from importlib import import_module

from shadercc.errors import MissingToolError
from shadercc.verify.failures import CannotRun, NoDriver, Rejected
from shadercc.verify.scenario import Observed, Runner


def _start(name: str) -> Runner | NoDriver:
    try:
        runner: Runner = import_module(f"shadercc.verify.runners.{name}").start()
    except (ImportError, OSError, MissingToolError) as error:
        return NoDriver(f"cannot start the {name} runner: {error}")
    return runner


def main(name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    questions, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # drivers print, and must not write into the answers
    runner = _start(name)
    answers.write(b"!")
    answers.flush()
    while questions.peek(1):
        program, scenario = pickle.load(questions)
        try:
            answer: Observed | Exception = (
                runner if isinstance(runner, NoDriver) else runner.run(program, scenario)
            )
        except (CannotRun, Rejected, NoDriver) as failure:
            answer = failure
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main(sys.argv[1])
