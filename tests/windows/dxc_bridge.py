"""The Windows end of dxc_bridge.cpp."""

import os
import sys
import threading
from queue import SimpleQueue

from shadercc.frontends.dxc import library

requests = SimpleQueue()


def listen():
    while size := sys.stdin.buffer.read(4):
        requests.put(sys.stdin.buffer.read(int.from_bytes(size, "little")))
    os._exit(0)  # even while DXC hangs


def send(*messages):
    sys.stdout.buffer.write(b"".join(len(each).to_bytes(4, "little") + each for each in messages))
    sys.stdout.buffer.flush()


def read(path):
    send(b"include", f"{path}\0".encode("utf-32-le", "surrogatepass"))
    return answer[1:] if (answer := requests.get()) else None


library.run(b"", ["-T", "lib_6_3"])  # loading a library waits for any thread that reads a pipe
threading.Thread(target=listen, daemon=True).start()
while True:
    arguments = requests.get().decode("utf-32-le", "surrogatepass").split("\0")[:-1]
    try:
        output, log = library.run(requests.get(), arguments, read)
    except OSError:  # which is how ctypes reports a crash
        os._exit(1)
    send(b"failed" if output is None else b"succeeded", output or b"", log.encode(errors="surrogateescape"))
