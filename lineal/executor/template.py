"""The clean process that workers are forked from.

It imports nothing that starts a thread. The driver sends it a worker's number: with a socket,
to start that worker, or without, to end it and hear how it ended. When the driver's end closes,
however the driver went, it kills the workers and removes the scratch directory.
"""

import gc
import os
import signal
import socket
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NoReturn

from lineal.executor import scratch, worker


def main() -> None:
    control = socket.socket(fileno=worker.detach_stdin())
    gc.freeze()  # a collection in a worker would otherwise copy every shared page
    pids: dict[int, int] = {}
    with suppress(ConnectionError):
        while (message := socket.recv_fds(control, 8, 1))[0]:
            number, descriptors = int.from_bytes(message[0]), message[1]
            if descriptors:
                parent = os.getpid()
                if not (pid := os.fork()):
                    control.close()
                    _become_worker(descriptors[0], parent)
                pids[number] = pid
                os.close(descriptors[0])
            else:
                control.sendall(_end(pids.pop(number)).to_bytes(8, signed=True))
    for pid in pids.values():
        _end(pid)
    scratch.remove(sys.argv[2])
    os._exit(0)


def _become_worker(descriptor: int, parent: int) -> NoReturn:
    try:
        os.setpgid(0, 0)  # so that what a task starts ends with its worker
        os.set_inheritable(descriptor, False)
        worker.serve(Connection(descriptor), lambda: os.getppid() != parent)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _end(pid: int) -> int:
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
