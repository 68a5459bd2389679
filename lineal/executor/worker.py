"""A worker process: it runs one task at a time on its main thread, until its pipe closes."""

import os
import pickle
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from types import FrameType

from lineal.executor import collector
from lineal.executor.console import Console
from lineal.executor.messages import Forget, Hello, Run, WorkerSettings
from lineal.executor.runner import TaskKilled, TaskRunner
from lineal.memory import gauge
from lineal.shuffle.storage import Storage


class _Link:
    """The pipe to the driver, and the switch that lets the driver interrupt a task."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._lock = threading.RLock()
        self._sending = self._asked = False
        self.interruptible = False

    def send(self, message: object) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        on_main_thread = threading.current_thread() is threading.main_thread()
        with self._lock:
            # Half a message would garble the pipe, so an interruption waits for its end.
            self._sending = on_main_thread
            try:
                self._pipe.send_bytes(data)
            except OSError:
                os._exit(0)
            self._sending = False
        if on_main_thread and self._asked:
            self.on_interrupt(signal.SIGINT, None)

    def on_interrupt(self, number: int, frame: FrameType | None) -> None:
        self._asked = self.interruptible and self._sending
        # A module that is half imported may never import again. Better that this worker dies.
        files = (each.f_code.co_filename for each, _ in traceback.walk_stack(frame))
        importing = any(file.startswith("<frozen importlib") for file in files)
        if self.interruptible and not (self._sending or importing):
            self.interruptible = False
            raise TaskKilled


def serve(pipe: Connection, orphaned: Callable[[], bool]) -> None:
    link = _Link(pipe)
    console = Console(link.send)
    try:
        settings: WorkerSettings = pipe.recv()
    except (EOFError, OSError):
        return

    def on_tick() -> None:
        console.flush()
        if orphaned():  # then nobody would kill this process if the driver went too
            os._exit(0)

    def leave_pipe() -> None:
        # A process that a task forks must not hold the pipe open after the worker has died.
        console.uninstall()
        pipe.close()

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=leave_pipe)
    # If memory does run out, the system should take a worker rather than the driver.
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("500")
    signal.signal(signal.SIGINT, link.on_interrupt)
    gauge.configure(settings.memory, settings.workers, settings.spill_after)
    gauge.spill_directory = settings.scratch
    gauge.start(on_tick)
    collector.install()
    Storage.current = settings.storage(settings.host, settings.scratch)
    runner = TaskRunner(Storage.current, link.send)
    link.send(Hello(os.getpid()))

    def set_interruptible(value: bool) -> None:
        link.interruptible = value

    while True:
        try:
            message: Run | Forget = pickle.loads(pipe.recv_bytes())
        except (EOFError, OSError):
            return
        if isinstance(message, Forget):
            runner.forget(message.paths)
            continue
        console.install()
        gauge.set_busy(True)
        ended = runner.run(message, set_interruptible)
        gauge.set_busy(False)
        console.finish()
        link.send(ended)
        del message, ended
        collector.after_task()


def detach_stdin() -> int:
    """Move standard input to a private descriptor, where a task cannot read it by accident."""
    descriptor, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return descriptor


def main() -> None:
    """The entry point of a worker that is an interpreter of its own."""
    driver = detach_stdin()
    if sys.platform == "win32":
        descriptor = socket.fromshare(os.read(driver, 4096)).detach()
    else:
        descriptor = int(sys.argv[2])
        os.set_inheritable(descriptor, False)

    def follow_driver() -> None:
        os.read(driver, 1)
        os._exit(0)

    threading.Thread(target=follow_driver, daemon=True).start()
    serve(Connection(descriptor), lambda: False)
