"""A model from an event log, which is followed if it is still growing."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lineal.context.settings import Watching
from lineal.ui.eventlog import SUFFIX, LogReader
from lineal.ui.model import Model


class History:
    live = False

    def __init__(self, path: str, limits: Watching) -> None:
        """Of a directory, the log that was written last."""
        if os.path.isdir(path):
            if not (logs := list(Path(path).glob(f"*{SUFFIX}"))):
                raise ValueError(f"there is no event log in {path}")
            path = str(max(logs, key=os.path.getmtime))
        self.path, self._reader = path, LogReader(path)
        self._model = Model(self._reader.start, limits)
        self._model.apply(self._reader.read())
        self._lock = threading.Lock()

    @property
    def damaged(self) -> int:
        return self._reader.damaged

    @contextmanager
    def reading(self) -> Iterator[Model]:
        with self._lock:
            with suppress(OSError):  # what was read before the file went is still worth showing
                self._model.apply(self._reader.read())
            yield self._model
