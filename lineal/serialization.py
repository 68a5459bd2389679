"""Pickling: of records at the speed of plain pickle, and of code by cloudpickle."""

import copyreg
import functools
import io
import marshal
import pickle
import sys
from types import CodeType, FunctionType
from typing import Any

import cloudpickle

from lineal.taskcontext import TaskContext

# cloudpickle's record of the classes that it sends by value, which all processes agree on.
_CLASS_IDS = cloudpickle.cloudpickle._DYNAMIC_CLASS_TRACKER_BY_CLASS
_CLASSES = cloudpickle.cloudpickle._DYNAMIC_CLASS_TRACKER_BY_ID
_SMALL_BYTES = 4096
_CODE = (type, FunctionType)
_REDUCERS = {
    **cloudpickle.Pickler._dispatch_table,
    # cloudpickle's own drops the file name, and with it every line of a traceback.
    CodeType: lambda code: (marshal.loads, (marshal.dumps(code, 2),)),
}

# In a worker, the pickle that each such class is known to match just now.
_definitions: dict[type, bytes] = {}


class TooLargeError(Exception):
    """The pickle passed the caller's limit."""


def dumps(value: Any, limit: int | None = None) -> bytes:
    """Pickle records for `pickle.loads`, giving up once the result passes `limit` bytes."""
    return Dumper().dumps(value, limit)[0]


class Dumper:
    """`dumps` for many values in turn. Making a pickler costs as much as a hundred records."""

    def __init__(self) -> None:
        self._sink = _Sink()
        self._pickler: _RecordPickler | None = None

    def dumps(self, value: Any, limit: int | None) -> tuple[bytes, int]:
        """The pickle, and how much of it is class definitions, which no limit applies to."""
        sink, pickler = self._sink, self._pickler
        if pickler is None or pickler.registered != copyreg.dispatch_table:
            pickler = _RecordPickler(sink)
        self._pickler = None  # one that has failed is not used again
        sink.room, sink.definitions = sys.maxsize if limit is None else limit, 0
        try:
            pickler.dump(value)
            data = b"".join(sink.parts)
        finally:
            sink.parts.clear()
        # A memo never shrinks, and clearing a large one would cost more than a new pickler.
        if len(data) - sink.definitions <= _SMALL_BYTES:
            pickler.clear_memo()
            self._pickler = pickler
        return data, sink.definitions


def loads_code(data: bytes) -> Any:
    _definitions.clear()  # it redefines the classes that it holds
    return pickle.loads(data)


def dumps_code(value: Any) -> bytes:
    """Pickle functions and classes as they are now, with all that they use."""
    buffer = io.BytesIO()
    _CodePickler(buffer).dump(value)
    return buffer.getvalue()


class _Sink:
    def __init__(self) -> None:
        self.parts: list[bytes] = []
        self.room = self.definitions = 0

    def write(self, data: Any) -> None:
        exact = type(data) is bytes
        self.room -= len(data) if exact else memoryview(data).nbytes
        if self.room + self.definitions < 0:
            raise TooLargeError
        self.parts.append(data if exact else memoryview(data).tobytes("A"))


class _CodePickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        self.dispatch_table = copyreg.dispatch_table | _REDUCERS
        super().__init__(file, pickle.HIGHEST_PROTOCOL)


class _RecordPickler(pickle.Pickler):
    """cloudpickle's own hooks cost a microsecond an object, and only code needs them."""

    def __init__(self, file: _Sink) -> None:
        self._file = file
        self.registered = copyreg.dispatch_table.copy()
        self.dispatch_table = copyreg.dispatch_table | _REDUCERS
        super().__init__(file, pickle.HIGHEST_PROTOCOL)

    @functools.cached_property
    def _code_pickler(self) -> _CodePickler:
        return _CodePickler(io.BytesIO())

    def clear_memo(self) -> None:
        super().clear_memo()
        self.__dict__.pop("_code_pickler", None)  # it remembers globals by their address

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, _CODE):
            return NotImplemented
        reduced = self._code_pickler.reducer_override(value)
        if not isinstance(value, type) or value not in _CLASS_IDS:
            return reduced
        definition = _definitions.get(value) or dumps_code(value)
        if TaskContext._current:
            _definitions[value] = definition
        self._file.definitions += len(definition)
        return _known_class, (_CLASS_IDS[value], definition)


def _known_class(class_id: str, definition: bytes) -> Any:
    # Loading a definition takes time, and would overwrite the methods of the driver's own class.
    known = _CLASSES.get(class_id)
    if known is None or (TaskContext._current and _definitions.get(known) != definition):
        known = pickle.loads(definition)
        if TaskContext._current:
            _definitions[known] = definition
    return known
