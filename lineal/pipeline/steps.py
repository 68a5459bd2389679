"""The narrow operations that a pipeline is made of."""

import enum
import linecache
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

_MOST_LINES = 40  # beside a longer function, calling it costs nothing


class Kind(enum.Enum):
    MAP = enum.auto()
    FILTER = enum.auto()
    FLAT_MAP = enum.auto()
    KEY_BY = enum.auto()
    MAP_VALUES = enum.auto()
    FLAT_MAP_VALUES = enum.auto()
    # The function takes the partition's index and its `Records`, and yields chunks of records.
    PARTITION = enum.auto()


class Function(NamedTuple):
    """A function that a loop calls for each record."""

    call: Callable[..., Any]
    site: str
    # Its lines of source, which only the driver can read in a notebook. See `inlining`.
    source: str = ""

    @classmethod
    def of(cls, call: Callable[..., Any], site: str) -> "Function":
        if not callable(call):
            raise TypeError(f"{site} needs a function, not {type(call).__name__}")
        if type(call) is not FunctionType:
            return cls(call, site)
        code = call.__code__
        last = max(number or 0 for _, _, number in code.co_lines())
        lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 : last]
        return cls(call, site, "".join(lines) if len(lines) <= _MOST_LINES else "")


class Step(NamedTuple):
    kind: Kind
    function: Function
