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
    return dumps_measured(value, limit)[0]


def dumps_measured(value: Any, limit: int | None) -> tuple[bytes, int]:
    """The pickle, and how much of it is class definitions, which no limit applies to."""
    buffer = _LimitedBuffer(sys.maxsize if limit is None else limit)
    _RecordPickler(buffer).dump(value)
    return buffer.getvalue(), buffer.definitions


def loads_code(data: bytes) -> Any:
    _definitions.clear()  # it redefines the classes that it holds
    return pickle.loads(data)


def dumps_code(value: Any) -> bytes:
    """Pickle functions and classes as they are now, with all that they use."""
    buffer = io.BytesIO()
    _CodePickler(buffer).dump(value)
    return buffer.getvalue()


class _LimitedBuffer(io.BytesIO):
    def __init__(self, limit: int) -> None:
        self._room = limit
        self.definitions = 0

    def write(self, data: Any) -> int:
        self._room -= memoryview(data).nbytes
        if self._room + self.definitions < 0:
            raise TooLargeError
        return super().write(data)


class _CodePickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        self.dispatch_table = copyreg.dispatch_table | _REDUCERS
        super().__init__(file, pickle.HIGHEST_PROTOCOL)


class _RecordPickler(pickle.Pickler):
    """cloudpickle's own hooks cost a microsecond an object, and only code needs them."""

    def __init__(self, file: _LimitedBuffer) -> None:
        self._file = file
        self.dispatch_table = copyreg.dispatch_table | _REDUCERS
        super().__init__(file, pickle.HIGHEST_PROTOCOL)

    @functools.cached_property
    def _code_pickler(self) -> _CodePickler:
        return _CodePickler(io.BytesIO())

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
