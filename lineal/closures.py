"""Freezing the user's functions, with all that they capture, into bytes."""

import functools
import itertools
import threading
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

from lineal.errors import SerializationError
from lineal.serialization import dumps, dumps_code

_keys = itertools.count()
_freezing = threading.local()


class Frozen(NamedTuple):
    """Bytes that a worker needs for a task, and is sent once for as long as it needs them."""

    key: int
    data: bytes
    captured: tuple[object, ...] = ()  # broadcasts, which must live as long as these bytes

    @classmethod
    def of(cls, data: bytes, captured: tuple[object, ...] = ()) -> "Frozen":
        return cls(next(_keys), data, captured)


def freeze(value: Any, what: str, is_data: bool = False) -> Frozen:
    """Pickle `value` now. If that fails, name the variable at fault; `what` says whose it is."""
    outer = getattr(_freezing, "captured", None)
    captured = _freezing.captured = []
    try:
        return Frozen.of(dumps(value) if is_data else dumps_code(value), tuple(captured))
    except Exception as error:
        path = _path_to_fault(value)
        subject = f"`{path}`" if path else "a value"
        raise SerializationError(
            f"{what} uses {subject}, which cannot be sent to a worker: {error}"
        ) from None
    finally:
        _freezing.captured = outer


def keep_alive(value: object) -> None:
    """Tie the life of `value`, which is being pickled, to that of the bytes being frozen."""
    captured = getattr(_freezing, "captured", None)
    if captured is not None:
        captured.append(value)


def _path_to_fault(value: Any) -> str:
    """Descend into whichever member fails to pickle, and spell the way from the last function."""
    path = ""
    seen = {id(value): value}
    while True:
        for label, member in _members(value):
            if id(member) not in seen and not _can_pickle(member):
                if label.isidentifier():
                    path = label
                elif path:
                    path += label
                value = seen[id(member)] = member
                break
        else:
            return path


def _members(value: Any) -> Iterator[tuple[str, Any]]:
    if getattr(type(value), "_driver_only", False):
        return
    if isinstance(value, FunctionType):
        code = value.__code__
        for name, cell in zip(code.co_freevars, value.__closure__ or ()):
            try:
                yield name, cell.cell_contents
            except ValueError:
                continue
        yield from ((n, value.__globals__[n]) for n in _names(code) if n in value.__globals__)
        parameters = code.co_varnames[: code.co_argcount]
        yield from zip(reversed(parameters), reversed(value.__defaults__ or ()))
    elif isinstance(value, MethodType):
        yield "self", value.__self__
        yield "", value.__func__
    elif isinstance(value, functools.partial):
        yield from (("", part) for part in (value.func, *value.args))
        yield from value.keywords.items()
    elif isinstance(value, dict):
        yield from ((f"[{key!r}]", member) for key, member in value.items())
    elif isinstance(value, list | tuple):
        yield from ((f"[{index}]", member) for index, member in enumerate(value))
    else:
        yield from ((f".{n}", member) for n, member in getattr(value, "__dict__", {}).items())


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _can_pickle(value: Any) -> bool:
    try:
        dumps_code(value)
    except Exception:
        return False
    return True
