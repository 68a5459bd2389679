"""Read-only values that each worker loads once, however many tasks use them."""

from __future__ import annotations

import itertools
import os
import pickle
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Generic, TypeVar

from lineal.closures import freeze, keep_alive
from lineal.errors import StorageError, UsageError
from lineal.shuffle.blocks import BlockFile, creating, read_blocks
from lineal.shuffle.storage import Storage
from lineal.taskcontext import TaskContext

T = TypeVar("T")

_ids = itertools.count()
_loaded: dict[str, Any] = {}  # in a worker, by name
_in_driver: weakref.WeakValueDictionary[str, Broadcast[Any]] = weakref.WeakValueDictionary()


class Broadcast(Generic[T]):
    """Made by `SparkContext.broadcast`. It is freed when neither it nor an RDD using it is left.

    >>> prices = sc.broadcast({"tea": 3, "pie": 5})
    >>> sc.parallelize(["tea", "pie", "tea"]).map(lambda item: prices.value[item]).sum()
    11
    """

    def __init__(self, file: BlockFile, release: Callable[[bool], None] | None = None) -> None:
        self._file = file
        self._release = release
        self._value: list[T] = []
        self._captured: tuple[object, ...] = ()
        self._blocks: list[bytes] = []
        self._destroyed = False

    @classmethod
    def _create(cls, value: T, scratch: str, release: Callable[[str, bool], None]) -> Broadcast[T]:
        name = f"broadcast-{next(_ids)}"
        path = os.path.join(scratch, name, "value")
        frozen = freeze(value, "The broadcast", is_data=True)
        with creating(path, 1) as writer:
            writer.write(0, frozen.data, 1)
            made = _in_driver[path] = cls(writer.finish(path), lambda keep: release(name, keep))
        made._captured = frozen.captured
        weakref.finalize(made, release, name, False).atexit = False
        return made

    @property
    def value(self) -> T:
        """The value as it was when it was broadcast.

        >>> sc.broadcast([1, 2]).value
        [1, 2]
        """
        if not self._value:
            name = os.path.basename(os.path.dirname(self._file.path))
            self._value.append(_loaded[name] if name in _loaded else self._load())
            if TaskContext._current is not None:
                _loaded[name] = self._value[0]
        return self._value[0]

    def unpersist(self, blocking: bool = False) -> None:
        """Drop the workers' copies. They load it again if they need it.

        >>> table = sc.broadcast({1: "one"})
        >>> table.unpersist()
        >>> sc.parallelize([1]).map(lambda n: table.value[n]).collect()
        ['one']
        """
        self._free(keep_file=True)

    def destroy(self, blocking: bool = False) -> None:
        """Free it for good.

        >>> sc.broadcast({1: "one"}).destroy()
        """
        self._free(keep_file=False)
        self._destroyed = True

    def dump(self, value: T, f: IO[bytes]) -> None:
        """Pickle a value to an open file, and close it.

        >>> sc.broadcast(0).dump([1, 2], open("value.pickle", "wb"))
        """
        import cloudpickle

        with f:
            cloudpickle.dump(value, f)

    def load(self, file: IO[bytes]) -> Any:
        """Read what `dump` wrote from an open file.

        >>> import io
        >>> sc.broadcast(0).load(io.BytesIO(pickle.dumps([1, 2])))
        [1, 2]
        """
        return pickle.load(file)

    def load_from_path(self, path: str) -> Any:
        """Read what `dump` wrote from a path.

        >>> variable = sc.broadcast(0)
        >>> variable.dump([1, 2], open("value.pickle", "wb"))
        >>> variable.load_from_path("value.pickle")
        [1, 2]
        """
        with open(path, "rb") as file:
            return self.load(file)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._destroyed:
            raise UsageError("this broadcast has been destroyed")
        keep_alive(self)
        return _restore, (self._file,)

    def _load(self) -> Any:
        try:
            file = self._file._replace(path=Storage.current.copy_of(self._file.path))
            [data] = self._blocks or read_blocks(file, 0)
        except OSError as error:
            raise StorageError(
                f"the broadcast was destroyed, or its file is lost: {error}"
            ) from None
        return pickle.loads(data)

    def _free(self, keep_file: bool) -> None:
        if self._release is None:
            raise UsageError("only the driver can unpersist or destroy a broadcast")
        self._release(keep_file)


def _restore(file: BlockFile) -> Broadcast[Any]:
    return _in_driver.get(file.path) or Broadcast(file)


def keep_values_in_driver() -> None:
    """The files are about to go, and the driver may still ask a broadcast for its value."""
    for broadcast in list(_in_driver.values()):
        if not (broadcast._value or broadcast._blocks):
            with suppress(OSError):
                broadcast._blocks = list(read_blocks(broadcast._file, 0))


def unload(directories: list[str]) -> None:
    for directory in directories:
        _loaded.pop(os.path.basename(directory), None)
