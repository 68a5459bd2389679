"""Starting and ending worker processes.

Forking the driver deadlocks once it has used a threaded library, and multiprocessing's `spawn`
reruns a script that has no main guard. So workers come from a clean interpreter that never sees
the user's `__main__`: forked from a template where there is `fork`, or else one interpreter each.
"""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Protocol

from lineal.callsite import PACKAGE_DIRECTORY

_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
# For glibc. Large hash tables are read at random, and miss in the page tables too.
_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}

Variables = Mapping[str, str | None]  # None unsets one


class Launcher(Protocol):
    def start(self, worker: int) -> Connection: ...

    def interrupt(self, pid: int) -> bool:
        """Ask a worker to stop its task, if that can be done."""

    def end(self, worker: int, pid: int | None) -> int | None:
        """Kill a worker if it lives, and give its exit status if that is known."""

    def close(self) -> None: ...


def _interpreter(module: str, variables: Variables, argument: str, **options: Any) -> "Process":
    threads = {f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD}
    chosen = {
        name: value for name, value in {**os.environ, **variables}.items() if value is not None
    }
    if "OMP_NUM_THREADS" in chosen:  # which the others follow unless they are set
        threads = {}
    home = os.path.dirname(os.path.dirname(PACKAGE_DIRECTORY))
    # -P keeps a user's random.py in the working directory from replacing the library's.
    program = f"import sys; sys.path.append(sys.argv[1]); from {module} import main; main()"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, home, argument],
        env=_HUGE_PAGES | threads | chosen | {"PYTHONHASHSEED": "0"},
        start_new_session=True,  # out of reach of the terminal's Ctrl-C
        **options,
    )


Process = subprocess.Popen[bytes]


class Template:
    """Asks `executor.template` for forks of itself, and replaces it if it dies."""

    def __init__(self, variables: Variables, scratch: str) -> None:
        self._variables, self._scratch = variables, scratch
        self._open()

    def _open(self) -> None:
        self.control, theirs = socket.socketpair()
        with theirs:
            self._process = _interpreter(
                "lineal.executor.template", self._variables, self._scratch, stdin=theirs
            )
        self._children: set[int] = set()

    def start(self, worker: int) -> Connection:
        ours, theirs = socket.socketpair()
        with theirs:
            if self._process.poll() is not None:
                self.close()
                self._open()
            # If it dies just now, `ours` reads as closed, like that of any dead worker.
            with suppress(OSError):
                socket.send_fds(self.control, [worker.to_bytes(8)], [theirs.fileno()])
        self._children.add(worker)
        return Connection(ours.detach())

    def interrupt(self, pid: int) -> bool:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGINT)
        return True

    def end(self, worker: int, pid: int | None) -> int | None:
        if worker in self._children:
            self._children.remove(worker)
            with suppress(OSError):
                self.control.sendall(worker.to_bytes(8))
                if status := self.control.recv(8, socket.MSG_WAITALL):
                    return int.from_bytes(status, signed=True)
            self._process.kill()
            self._process.wait()
        if pid is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
        return None

    def close(self) -> None:
        self.control.close()
        self._process.wait()


class Interpreters:
    """Slower to start and unable to interrupt a task, but needs nothing of POSIX."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._processes: dict[int, Process] = {}

    def start(self, worker: int) -> Connection:
        ours, theirs = socket.socketpair()
        with theirs:
            # Its standard input stays open for as long as this process lives.
            process = self._processes[worker] = _interpreter(
                "lineal.executor.worker",
                self._variables,
                str(theirs.fileno()),
                stdin=subprocess.PIPE,
                pass_fds=[] if sys.platform == "win32" else [theirs.fileno()],
            )
            if sys.platform == "win32":
                os.write(process.stdin.fileno(), theirs.share(process.pid))
        return Connection(ours.detach())

    def interrupt(self, pid: int) -> bool:
        return False

    def end(self, worker: int, pid: int | None) -> int | None:
        with self._processes.pop(worker) as process:
            process.kill()
        return process.returncode

    def close(self) -> None:
        for worker in list(self._processes):
            self.end(worker, None)
