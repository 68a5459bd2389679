"""Watching a running context: its records go to the model and the log a few times a second."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lineal.conf import SparkConf
from lineal.context.settings import Watching
from lineal.scheduler.commands import Notice
from lineal.ui import records as r
from lineal.ui.eventlog import LogWriter
from lineal.ui.model import Model
from lineal.ui.recorder import Recorder
from lineal.ui.redaction import Redactor
from lineal.ui.server import Server
from lineal.ui.usage import Sampler
from lineal.version import __version__

_SECONDS_TO_FLUSH = 0.25
_FLUSHES_TO_SAMPLE = 4

Listener = Callable[[Notice], None]


class Monitor:
    live = True
    damaged = 0

    def __init__(
        self, conf: SparkConf, watching: Watching, watch: Callable[[Listener], None]
    ) -> None:
        redactor = Redactor(conf.getAll())
        name, id = redactor.text(conf.get("spark.app.name", "")), conf.get("spark.app.id", "")
        start = r.Start(r.VERSION, __version__, name, id, int(time.time() * 1e3), redactor.settings)
        self._recorder, self._model = Recorder(redactor), Model(start, watching)
        self._port = watching.port
        self._server: Server | None = None
        self._log: LogWriter | None = None
        if watching.log_directory is not None:
            self._log = LogWriter(watching.log_directory, f"{id}-{os.getpid()}")
            self._log.write([start])
        self._lock, self._closing = threading.Lock(), threading.Event()
        watch(self._recorder.listen)
        self._thread = threading.Thread(target=self._run, name="lineal-monitor", daemon=True)
        self._thread.start()

    def serve(self) -> str:
        self._server = self._server or Server(self, self._port)
        return self._server.url

    @contextmanager
    def reading(self) -> Iterator[Model]:
        with self._lock:
            self._record(self._recorder.take())
            self._model.now = self._recorder.now()
            yield self._model

    def close(self) -> None:
        """The scheduler has stopped."""
        self._closing.set()
        self._thread.join()
        if self._server:
            self._server.close()
        with self.reading() as model:
            self._record([r.End(model.now)])
            if self._log:
                self._log.close()

    def _record(self, records: list[r.Record]) -> None:
        if records and self._log:
            self._log.write(records)
        self._model.apply(records)

    def _run(self) -> None:
        sampler, flushes = Sampler(), 0
        while not self._closing.wait(_SECONDS_TO_FLUSH):
            try:
                with self.reading() as model:
                    if flushes % _FLUSHES_TO_SAMPLE == 0:
                        workers = [each.start for each in model.workers.values() if not each.end]
                        self._record(list(sampler.sample(workers, model.now)))
            except Exception:  # without this thread, the recorder's queue would grow for ever
                self._recorder.complain()
            flushes += 1
