"""A task's `print`, sent to the driver so that it shows wherever the driver's own does."""

import io
import os
import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any

from lineal.executor.messages import Wrote

_MOST_WAITING = 64 << 10
_SHOW_WARNING = warnings.showwarning


class _Lines(io.BufferedIOBase):
    """Sends whole lines only, so that two workers never break into each other's."""

    def __init__(self, stream: str, descriptor: int, send: Callable[[Wrote], None]) -> None:
        self.name = f"<{stream}>"
        self._stream, self._descriptor, self._send = stream, descriptor, send
        self.forked = False
        self._waiting = bytearray()
        self._lock = threading.RLock()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        """It outlives any wrapper that a task puts around it."""

    def write(self, data: Any) -> int:
        if self.forked:
            return os.write(self._descriptor, data)
        self._waiting += data
        if len(self._waiting) > _MOST_WAITING and b"\n" in data:
            self.flush()
        return len(data)

    def flush(self, partial_line: bool = False) -> None:
        if self.forked or not self._waiting:
            return
        with self._lock:
            end = len(self._waiting) if partial_line else self._waiting.rfind(b"\n") + 1
            text = self._waiting[:end].decode(errors="replace")
            del self._waiting[:end]
            if text:
                self._send(Wrote(self._stream, text))


class Console:
    def __init__(self, send: Callable[[Wrote], None]) -> None:
        self._send = send
        self._buffers: list[Any] = [_Lines("stdout", 1, send), _Lines("stderr", 2, send)]
        self._streams = [
            io.TextIOWrapper(buffer, "utf-8", "backslashreplace", "\n", write_through=True)
            for buffer in self._buffers
        ]

    def install(self) -> None:
        sys.stdout, sys.stderr = self._streams
        warnings.showwarning = self._show_warning

    def uninstall(self) -> None:
        """For a process that a task has forked, which has no pipe to the driver."""
        for buffer in self._buffers:  # a log handler may hold on to one
            buffer.forked = True
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        warnings.showwarning = _SHOW_WARNING

    def flush(self, partial_line: bool = False) -> None:
        for buffer in self._buffers:
            buffer.flush(partial_line)

    def finish(self) -> None:
        self.flush(partial_line=True)

    def _show_warning(self, *details: Any, **ignored: Any) -> None:
        self._send(Wrote("warning", warnings.formatwarning(*details[:4])))
