"""Batches of like records, in a form that pickles without a call for each.

pickle is fast for builtin types and ten times slower for any other. A batch of small arrays is
sent as one array, and named tuples and plain dataclasses as a class and its fields. Unpickling
gives the records back; a batch that is not uniform is left as it is.
"""

import copyreg
import pickle
import sys
from collections import deque
from collections.abc import Callable
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

from lineal.pipeline.pairs import Batch, Pairs
from lineal.resultiterable import ResultIterable

SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes})

_FEWEST_RECORDS = 8
_LARGEST_ARRAY = 4096
_WIDEST_TUPLE = 32
_DEEPEST = 3
_HOOKS = ("__reduce_ex__", "__reduce__", "__getstate__", "__setstate__", "__getnewargs_ex__")


class _Call:
    """Unpickles as the result of a function."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._reduced = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reduced


def packed(batch: Batch) -> Any:
    """What to pickle for `unpacked`. Even naming the class `Pairs` in each block would show."""
    if isinstance(batch, Pairs):
        return _column(batch.keys), _column(batch.values)
    return _column(batch)


def unpacked(block: bytes) -> Any:
    batch = pickle.loads(block)
    return Pairs(*batch) if type(batch) is tuple else batch


def _column(items: list[Any], depth: int = _DEEPEST) -> Any:
    if len(items) < _FEWEST_RECORDS or not _is_slow(items[0], depth):
        return items
    if set(map(type, items)) != {kind := type(items[0])}:
        return items
    if kind is tuple:
        if len(set(map(len, items))) == 1:
            return _Call(_zipped, *(_column(list(each), depth - 1) for each in zip(*items)))
    elif kind is ResultIterable:
        return _Call(_groups, [group.data for group in items])
    elif _is_named_tuple(kind):
        return _Call(_typed, kind, list(map(tuple, items)))
    elif "numpy" in sys.modules and kind is sys.modules["numpy"].ndarray:
        return _stacked(items)
    elif _is_plain_dataclass(kind):
        return _fields(kind, items)
    return items


def _is_slow(item: Any, depth: int) -> bool:
    kind = type(item)
    if kind is tuple:
        return (
            depth > 0 and len(item) <= _WIDEST_TUPLE and any(_is_slow(x, depth - 1) for x in item)
        )
    return kind not in SCALARS and kind not in (list, dict, set)


def _zipped(*columns: list[Any]) -> list[Any]:
    return list(zip(*columns))


def _groups(lists: list[Any]) -> list[Any]:
    return list(map(ResultIterable, lists))


def _is_named_tuple(kind: type) -> bool:
    """As `namedtuple` made it: a subclass may have state or a constructor of its own."""
    own = vars(kind)
    return (
        kind.__bases__ == (tuple,)
        and "_make" in own
        and own.get("__slots__") == ()
        and not any(hook in own for hook in _HOOKS)
    )


def _typed(kind: type[tuple[Any, ...]], rows: list[Any]) -> list[Any]:
    return list(map(tuple.__new__, repeat(kind), rows))


def _stacked(arrays: list[Any]) -> Any:
    first = arrays[0]
    if not (
        first.ndim == 1
        and 0 < first.nbytes <= _LARGEST_ARRAY
        and first.dtype.kind in "biufc"
        and len(set(map(attrgetter("shape"), arrays))) == 1
        and list(map(attrgetter("dtype"), arrays)).count(first.dtype) == len(arrays)
    ):
        return arrays
    return _Call(_rows, sys.modules["numpy"].array(arrays, first.dtype))


def _rows(matrix: Any) -> list[Any]:
    # Copies: a view would keep the whole block alive for as long as any one record.
    return list(map(type(matrix).copy, matrix))


def _is_plain_dataclass(kind: type) -> bool:
    special = (*_HOOKS, "__getnewargs__", "__new__", "__slots__", "__getattribute__")
    return (
        hasattr(kind, "__dataclass_fields__")
        and not any(name in vars(base) for base in kind.__mro__[:-1] for name in special)
        and kind not in copyreg.dispatch_table
    )


def _fields(kind: type, records: list[Any]) -> Any:
    states: list[Any] = list(map(vars, records))
    # Records that hold only scalars cannot refer to each other, which pickle would preserve.
    if not SCALARS.issuperset(map(type, chain.from_iterable(map(dict.values, states)))):
        return records
    return _Call(_instances, kind, states)


def _instances(kind: type, states: list[dict[str, Any]]) -> list[Any]:
    records: list[Any] = list(map(object.__new__, repeat(kind, len(states))))
    # A record that was there twice becomes two, and each must have its own state.
    deque(map(object.__setattr__, records, repeat("__dict__"), map(dict.copy, states)), maxlen=0)
    return records
