"""Notices Ctrl-C and SIGTERM while the main thread, which alone runs signal handlers, is waiting."""

import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

_senders: list[socket.socket] = []  # kept so that they stay open


def call_on_interrupt(stop: Callable[[], None]) -> None:
    """Arranges to call `stop` in another thread on each signal. It replaces any earlier function."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    _senders.append(sender)

    def listen() -> None:
        with suppress(ConnectionError):  # Windows resets the connection as the process ends
            while received := receiver.recv(1):
                if received[0] in (signal.SIGINT, signal.SIGTERM):
                    stop()

    with suppress(ValueError):  # off the main thread, an interrupt waits for the shaders that are running
        signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
        threading.Thread(target=listen, daemon=True).start()
