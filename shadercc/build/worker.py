"""The child process: runs jobs until its input ends, even in the middle of one."""

import faulthandler
import os
import pickle
import signal
import sys
import threading
from queue import SimpleQueue
from typing import Any, BinaryIO

from shadercc.build.crashes import is_crash
from shadercc.errors import Place, ShaderError
from shadercc.garbage import collect_garbage_young


def _listen(questions: BinaryIO, inbox: SimpleQueue[Any]) -> None:
    try:
        while True:
            inbox.put(pickle.load(questions))
    except (EOFError, pickle.UnpicklingError):
        os._exit(0)  # the build has ended or was killed, and a hung compiler must not outlive it


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_garbage_young()
    from shadercc.build import jobs

    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # compilers print, and must not write into the answers
    # On Windows, a library that looks at standard input as it loads would wait for the listener's read.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.SetErrorMode(msvcrt.SEM_NOGPFAULTERRORBOX)  # or a crash would wait for a click
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(questions, inbox), daemon=True).start()

    def send(message: object) -> None:
        pickle.dump(message, answers)
        answers.flush()

    def ask(path: str) -> bytes | None:
        send(path)
        answer: bytes | Exception | None = inbox.get()
        if isinstance(answer, Exception):
            raise answer
        return answer

    while True:
        job, seconds = inbox.get()
        if seconds and 0 < seconds < threading.TIMEOUT_MAX:
            faulthandler.dump_traceback_later(seconds, exit=True)  # which works even while a library hangs
        try:
            reply = jobs.run(job, ask)
        except Exception as error:
            if is_crash(error):  # the library's memory cannot be trusted with another job
                print(error, file=sys.stderr, flush=True)
                os._exit(1)
            if sys.flags.dev_mode:
                raise
            cause = f"internal error: {error!r}; PYTHONDEVMODE=1 shows where"
            reply = jobs.Reply(ShaderError(cause, Place(job.recipe.file)))
        faulthandler.cancel_dump_traceback_later()
        send(reply)


if __name__ == "__main__":
    main()
