"""Batches of like records, in a form that pickles without a call for each.

pickle is fast for builtin types and ten times slower for any other. A batch of small arrays is
sent as one array, and named tuples and plain dataclasses as a class and its fields. Unpickling
gives the records back; a batch that is not uniform is left as it is.
"""

import copyreg
import enum
import importlib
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


class _Form(enum.IntEnum):
    """A packed column is `{number: arguments}`. Naming a function would cost microseconds."""

    BUNDLE = enum.auto()
    TUPLES = enum.auto()
    GROUPS = enum.auto()
    NAMED_TUPLES = enum.auto()
    ARRAYS = enum.auto()
    INSTANCES = enum.auto()

    def of(self, *arguments: Any) -> dict[int, tuple[Any, ...]]:
        return {int(self): arguments}


def packed(batch: Batch) -> Any:
    """What to pickle for `unpacked`. Even naming the class `Pairs` in each block would show."""
    if isinstance(batch, Pairs):
        return _column(batch.keys), _column(batch.values)
    return _column(batch)


def bundled(blocks: list[bytes]) -> bytes:
    """One block that holds the records of all these."""
    return blocks[0] if len(blocks) == 1 else pickle.dumps(_Form.BUNDLE.of(*blocks))


def unpacked(block: bytes) -> Any:
    batch = pickle.loads(block)
    return Pairs(_items(batch[0]), _items(batch[1])) if type(batch) is tuple else _items(batch)


def _items(column: Any) -> Any:
    if type(column) is not dict:
        return column
    [(form, arguments)] = column.items()
    return _UNPACKERS[form](*arguments)


def _unbundled(*blocks: bytes) -> Any:
    batches = list(map(unpacked, blocks))
    if len(set(map(type, batches))) > 1:
        return list(chain.from_iterable(batches))
    whole = batches[0][:0]
    for batch in batches:
        whole.extend(batch)
    return whole


def _column(items: list[Any], depth: int = _DEEPEST) -> Any:
    if len(items) < _FEWEST_RECORDS or not _is_slow(items[0], depth):
        return items
    if set(map(type, items)) != {kind := type(items[0])}:
        return items
    if kind is tuple:
        if len(set(map(len, items))) == 1:
            return _Form.TUPLES.of(*(_column(list(each), depth - 1) for each in zip(*items)))
    elif kind is ResultIterable:
        return _Form.GROUPS.of([group.data for group in items])
    elif _is_named_tuple(kind):
        return _Form.NAMED_TUPLES.of(kind, list(map(tuple, items)))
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


def _zipped(*columns: Any) -> list[Any]:
    return list(zip(*map(_items, columns)))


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
        and first.dtype.metadata is None
        and len(set(map(attrgetter("shape"), arrays))) == 1
        and list(map(attrgetter("dtype"), arrays)).count(first.dtype) == len(arrays)
    ):
        return arrays
    matrix = sys.modules["numpy"].array(arrays, first.dtype)
    return _Form.ARRAYS.of(matrix.shape, matrix.dtype.str, matrix.tobytes())


def _rows(shape: tuple[int, int], dtype: str, data: bytes) -> list[Any]:
    matrix = importlib.import_module("numpy").ndarray(shape, dtype, data)
    # Copies: a view would keep the whole block alive for as long as any one record.
    return list(map(type(matrix).copy, matrix))


def _is_plain_dataclass(kind: type) -> bool:
    special = (*_HOOKS, "__getnewargs__", "__new__", "__slots__", "__getattribute__")
    return (
        hasattr(kind, "__dataclass_fields__")
        and all(vars(base).keys().isdisjoint(special) for base in kind.__mro__[:-1])
        and kind not in copyreg.dispatch_table
    )


def _fields(kind: type, records: list[Any]) -> Any:
    states: list[Any] = list(map(vars, records))
    names, values = list(states[0]), list(chain.from_iterable(map(dict.values, states)))
    if (
        not names
        # A dict has no name twice, so each of them then has all the names, and in this order.
        or list(chain.from_iterable(states)) != names * len(states)
        # Records that hold only scalars cannot refer to each other, which pickle would preserve.
        or not SCALARS.issuperset(map(type, values))
        or not all(_is_plain_attribute(kind, name) for name in names)
    ):
        return records
    return _Form.INSTANCES.of(kind, names, values)


def _is_plain_attribute(kind: type, name: object) -> bool:
    """Whether setting it only stores it: the class has nothing by that name but a default."""
    return type(name) is str and all(type(vars(base).get(name)) in SCALARS for base in kind.__mro__)


def _instances(kind: type, names: list[str], values: list[Any]) -> list[Any]:
    # Set one by one, attributes need no dict for each record.
    records: list[Any] = list(map(object.__new__, repeat(kind, len(values) // len(names))))
    hooked = any("__setattr__" in vars(base) for base in kind.__mro__[:-1])
    store: Any = object.__setattr__ if hooked else setattr
    for position, name in enumerate(map(sys.intern, names)):
        deque(map(store, records, repeat(name), values[position :: len(names)]), maxlen=0)
    return records


_UNPACKERS: dict[int, Callable[..., Any]] = {
    _Form.BUNDLE: _unbundled,
    _Form.TUPLES: _zipped,
    _Form.GROUPS: _groups,
    _Form.NAMED_TUPLES: _typed,
    _Form.ARRAYS: _rows,
    _Form.INSTANCES: _instances,
}
