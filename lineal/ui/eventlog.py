"""The event log: a line of JSON for each record, of which the first gives the version."""

import functools
import json
import os
import re
import typing
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lineal.ui import records as r

SUFFIX = ".jsonl"
_LONGEST_FIRST_LINE = 1 << 24

_NAMES = {
    kind: re.sub(r"(?<=.)(?=[A-Z])", "_", kind.__name__).lower()
    for kind in typing.get_args(r.Record)
}
_KINDS = {name: kind for kind, name in _NAMES.items()}
_KEYS = {kind: ("type", *kind._fields) for kind in _NAMES}
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class LogWriter:
    def __init__(self, directory: str, name: str) -> None:
        directory = re.sub(r"^file:(//)?(?=/)", "", directory)
        if "://" in directory:
            raise ValueError("spark.eventLog.dir must be a directory on this machine")
        directory = os.path.expanduser(directory) or "."
        self.path = os.path.abspath(os.path.join(directory, name + SUFFIX))
        os.makedirs(directory, mode=0o700, exist_ok=True)
        # Unbuffered, so that neither a crash nor a fork finds anything half written.
        self._file = open(self.path, "xb", 0, opener=functools.partial(os.open, mode=0o600))  # noqa: SIM115

    def write(self, records: Iterable[r.Record]) -> None:
        if self._file.closed:
            return
        # One call for all is faster. No record holds an object, and text has its quotes escaped.
        text = _encode([dict(zip(_KEYS[type(x)], (_NAMES[type(x)], *x))) for x in records])
        data = memoryview((text[1:-1].replace('},{"type":', '}\n{"type":') + "\n").encode())
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:  # a full disk is no reason to fail a job
            self.close()
            warnings.warn(f"the event log {self.path} ends here: {error}", stacklevel=1)

    def close(self) -> None:
        self._file.close()


class LogReader:
    """Each call of `read` goes on from the last, so a log can be followed as it grows."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.damaged = 0  # lines
        with open(path, "rb") as file:
            self.start = _start(file.readline(_LONGEST_FIRST_LINE), path)
            self._offset = file.tell()

    def read(self) -> Iterator[r.Record]:
        with open(self._path, "rb") as file:
            file.seek(self._offset)
            for line in file:
                try:
                    record = _decode(line) if line.strip() else None
                except ValueError:
                    if not line.endswith(b"\n"):  # it is being written, or the driver died there
                        return
                    record, self.damaged = None, self.damaged + 1
                self._offset += len(line)
                if record is not None:
                    yield record


def _start(line: bytes, path: str) -> r.Start:
    try:
        fields = json.loads(line)
        version = fields["version"] if fields["type"] == "start" else None
        start = _decode(line) if version == r.VERSION else None
    except (ValueError, TypeError, KeyError):
        version = start = None
    if isinstance(version, int) and version > r.VERSION:
        raise ValueError(
            f"{path} is an event log of version {version}, and this lineal reads up to version "
            f"{r.VERSION}. Use a later lineal"
        )
    if not isinstance(start, r.Start):
        raise ValueError(f"{path} is not an event log of lineal's. Those of Spark cannot be read")
    return start


def _decode(line: bytes) -> r.Record | None:
    """None for a kind of record that a later release has added."""
    try:
        fields = json.loads(line)
        if (kind := _KINDS.get(fields["type"])) is None:
            return None
        hints = _hints(kind)
        record: r.Record = kind(**{k: _typed(hints[k], v) for k, v in fields.items() if k in hints})
    except (TypeError, KeyError, RecursionError) as error:
        raise ValueError(error) from None
    if not _is_whole(record):
        raise ValueError("its parts do not fit together")
    return record


def _is_whole(record: r.Record) -> bool:
    if isinstance(record, r.Tasks):
        return len(set(map(len, record[1:]))) == 1 and {0, 1, 2} >= set(record.outcome) != set()
    if isinstance(record, r.Query):
        places = range(len(record.operators))
        return all(each in places for operator in record.operators for each in operator.inputs)
    return True


_hints = functools.cache(typing.get_type_hints)


def _typed(hint: Any, value: Any) -> Any:
    if hint in (int, str, bool):
        if type(value) is not hint or (hint is int and abs(value) >> 62):
            raise TypeError(hint)
        return value
    if type(value) is not list:
        raise TypeError(hint)
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is Sequence:
        if parts == (int,) and set(map(type, value)) == {int}:  # a column, which may be long
            _typed(int, max(map(abs, value)))
            return value
        return [_typed(parts[0], each) for each in value]
    if origin is tuple:
        return tuple(_typed(*pair) for pair in zip(parts, value, strict=True))
    return hint(*map(_typed, _hints(hint).values(), value))
