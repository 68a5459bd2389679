"""The narrow operations that a pipeline is made of."""

import enum
import linecache
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple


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
    # Its last line of source, which only the driver can read in a notebook. See `inlining`.
    line: str = ""

    @classmethod
    def of(cls, call: Callable[..., Any], site: str) -> "Function":
        if not callable(call):
            raise TypeError(f"{site} needs a function, not {type(call).__name__}")
        if type(call) is not FunctionType:
            return cls(call, site)
        code = call.__code__
        last = max(number or 0 for _, _, number in code.co_lines())
        return cls(call, site, linecache.getline(code.co_filename, last))


class Step(NamedTuple):
    kind: Kind
    function: Function
