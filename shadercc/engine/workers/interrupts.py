"""Notices Ctrl-C and SIGTERM while the main thread, which alone runs signal handlers, is waiting."""

import atexit
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress


def call_on_interrupt(stop: Callable[[], None]) -> None:
    """Arranges to call `stop` in another thread on each signal. It replaces any earlier function."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)

    def listen() -> None:
        with suppress(ConnectionError), receiver:  # Windows resets the connection as the process ends
            while received := receiver.recv(1):
                if received[0] in (signal.SIGINT, signal.SIGTERM):
                    stop()

    def end() -> None:
        """Ends the thread, or each of the last collections would walk all that `stop` can reach."""
        signal.set_wakeup_fd(-1)
        sender.shutdown(socket.SHUT_WR)
        listener.join()
        sender.close()

    with suppress(ValueError):  # off the main thread, an interrupt waits for the shaders that are running
        signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        atexit.register(end)
