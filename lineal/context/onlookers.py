"""Loading `lineal.ui` by name, and only the parts that a program uses."""

import importlib
import sys
import threading
from typing import Protocol

from lineal.conf import SparkConf
from lineal.context.settings import Watching
from lineal.extras import require_extra
from lineal.scheduler.loop import SchedulerLoop
from lineal.status import StatusTracker


class Bar(Protocol):
    def draw(self) -> None: ...
    def clear(self) -> None: ...
    def close(self) -> None: ...


class Monitor(Protocol):
    def serve(self) -> str: ...
    def close(self) -> None: ...


class Onlookers:
    def __init__(self, loop: SchedulerLoop, status: StatusTracker, watching: Watching) -> None:
        self._loop, self._status, self._watching = loop, status, watching
        self._conf: SparkConf | None = None  # while the context runs
        self._lock = threading.RLock()
        self.monitor: Monitor | None = None

    def start(self, conf: SparkConf) -> None:
        self._conf = conf
        if self._watching.pages:
            print(f"lineal's web UI is at {self.url()}", file=sys.stderr, flush=True)
        elif self._watching.log_directory is not None:
            self._started(conf)

    def url(self) -> str | None:
        with self._lock:
            if self._conf is None or self._watching.pages is False:
                return None
            require_extra("ui")
            return self._started(self._conf).serve()

    def bar(self, job: int) -> Bar | None:
        notebook = type(sys.stderr).__module__.startswith("ipykernel")
        if not (self._watching.bar and (notebook or _is_terminal(sys.stderr))):
            return None
        module = importlib.import_module("lineal.ui.progress")
        bar: Bar = module.ProgressBar(self._status, job, notebook)
        return bar

    def stop(self) -> None:
        with self._lock:
            self._conf = None
            if self.monitor:
                self.monitor.close()
                self.monitor = None

    def _started(self, conf: SparkConf) -> Monitor:
        if self.monitor is None:
            module = importlib.import_module("lineal.ui.monitor")
            self.monitor = module.Monitor(conf, self._watching, self._loop.watch)
        assert self.monitor
        return self.monitor


def _is_terminal(stream: object) -> bool:
    try:
        return bool(stream.isatty())  # type: ignore[attr-defined]
    except (AttributeError, ValueError):  # there is none, or it is closed
        return False
