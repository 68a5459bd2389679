"""A context's private directory for shuffles, caches, spills and broadcasts.

Its driver holds a lock on it, which the system drops however the driver ends. So a directory
that can be locked is a dead driver's, whatever container or process id it had.
"""

import os
import shutil
import sys
import tempfile
from contextlib import suppress

from lineal.shuffle.blocks import storing

_PREFIX = "lineal-scratch-"


class Scratch:
    def __init__(self, parent: str | None) -> None:
        parent = os.path.abspath(parent or tempfile.gettempdir())
        self._lock: int | None = None
        with storing(parent):
            os.makedirs(parent, exist_ok=True)
            _sweep(parent)
            while True:
                self.path = tempfile.mkdtemp(prefix=_PREFIX, dir=parent)
                self._lock = _lock(self.path, wait=True)
                if os.path.isdir(self.path):  # unless another context swept it before the lock
                    break
                self.unlock()

    def unlock(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def free(self, dataset: str) -> None:
        remove(os.path.join(self.path, dataset))

    def remove(self) -> None:
        remove(self.path)
        self.unlock()


def remove(path: str) -> None:
    shutil.rmtree(path, ignore_errors=True)


def _sweep(parent: str) -> None:
    with suppress(OSError), os.scandir(parent) as entries:
        for entry in entries:
            if entry.name.startswith(_PREFIX) and (lock := _lock(entry.path, False)) is not None:
                remove(entry.path)
                os.close(lock)


def _lock(path: str, wait: bool) -> int | None:
    """Lock a directory of this user's. Where there are no such locks, nothing is ever swept."""
    if sys.platform == "win32":
        return None
    import fcntl

    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        with suppress(OSError):
            if os.fstat(descriptor).st_uid == os.geteuid():
                fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                return descriptor
        os.close(descriptor)
    return None
