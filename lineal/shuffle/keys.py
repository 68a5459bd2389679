"""A hash that gives equal keys the same value in every worker.

Workers share a hash seed, so Python's own hash serves for all but what it hashes by address:
`None` before Python 3.12, NaN, classes and functions, and what is made of those. They are replaced
first, also inside tuples, frozensets and dataclasses. A hash that is not known to be safe is
checked between workers. Never call this in the driver, whose seed is its own.
"""

import dataclasses
import enum
import functools
import operator
import sys
import types
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

_ORDINARY = frozenset({str, int, bytes, bool})
_BY_VALUE_MODULES = {
    "datetime",
    "enum",
    "fractions",
    "ipaddress",
    "numpy",
    "pandas",
    "pathlib",
    "uuid",
}


class _Hashing(enum.Enum):
    BY_VALUE = enum.auto()
    BY_ADDRESS = enum.auto()
    NUMBER = enum.auto()  # by value unless it is NaN
    TUPLE = enum.auto()
    FROZENSET = enum.auto()
    FIELDS = enum.auto()
    RANGE = enum.auto()
    ANNOTATION = enum.auto()  # such as `int | None`, which has several spellings
    UNPROVEN = enum.auto()  # by a library's own hash
    OPAQUE = enum.auto()  # by the user's own __hash__


# One key of each opaque or unproven type that has been hashed since this was last emptied.
opaque_keys: dict[type, Any] = {}


def portable_hash(x: Any) -> int:
    """The default partition function.

    >>> portable_hash(None), portable_hash(7), portable_hash((7, None)) == hash((7, 0))
    (0, 7, True)
    """
    return hash(_normalised(x))


def witnesses() -> list[Any]:
    """Keys that other workers must hash as this one does, for those of `opaque_keys` to meet."""
    # Any other key of a user's type may hold a None, even if these do not.
    users = any(_hashing(kind) is _Hashing.OPAQUE for kind in opaque_keys)
    return [None] * users + list(opaque_keys.values())


def hash_for(keys: list[Any]) -> Callable[[Any], int]:
    """A function that equals `portable_hash` on these keys: the builtin wherever that does."""
    return hash if _all_ordinary(keys) else portable_hash


def _all_ordinary(keys: list[Any]) -> bool:
    found: set[type] = set(map(type, keys))
    if found <= _ORDINARY:
        return True
    kinds = {kind: _hashing(kind) for kind in found - _ORDINARY}
    if not {_Hashing.BY_VALUE, _Hashing.NUMBER, _Hashing.TUPLE}.issuperset(kinds.values()):
        return False
    if _Hashing.NUMBER in kinds.values() and any(map(operator.ne, keys, keys)):
        return False
    nested = {kind for kind, hashing in kinds.items() if hashing is _Hashing.TUPLE}
    if not nested:
        return True
    tuples: Iterable[Any] = keys if nested == found else (k for k in keys if type(k) in nested)
    return _all_ordinary(list(chain.from_iterable(tuples)))


def _normalised(key: Any) -> Any:
    kind: type = type(key)
    if kind in _ORDINARY:
        return key
    if key is None:
        return 0
    hashing = _hashing(kind)
    if hashing is _Hashing.TUPLE:
        return tuple(map(_normalised, key))
    if hashing is _Hashing.NUMBER:
        return key if key == key else 0
    if hashing is _Hashing.FIELDS:
        return tuple([_normalised(getattr(key, name)) for name in _hashed_fields(kind)])
    if hashing is _Hashing.FROZENSET:
        return frozenset(map(_normalised, key))
    if hashing is _Hashing.BY_ADDRESS:
        return str(getattr(key, "__name__", kind.__name__))
    if hashing is _Hashing.RANGE:
        return len(key[:2]), *key[:2], *key[-1:]
    if hashing is _Hashing.ANNOTATION:
        return 0
    if hashing in (_Hashing.OPAQUE, _Hashing.UNPROVEN):
        opaque_keys.setdefault(kind, key)
    return key


@functools.lru_cache(maxsize=1024)
def _hashing(kind: type) -> _Hashing:
    method: Any = kind.__hash__
    if method is None:
        return _Hashing.BY_VALUE  # and `hash` will say that it cannot
    if method is tuple.__hash__:
        return _Hashing.TUPLE
    if method is frozenset.__hash__:
        return _Hashing.FROZENSET
    if method is object.__hash__ or kind in (type(None), type(len), types.MethodType):
        return _Hashing.BY_ADDRESS
    if kind is range:
        return _Hashing.RANGE
    owner = next(base for base in kind.__mro__ if "__hash__" in vars(base))
    home = owner.__module__.partition(".")[0]
    if home == "typing" or owner in (types.GenericAlias, types.UnionType):
        return _Hashing.ANNOTATION
    proven = home in _BY_VALUE_MODULES or owner in (*_ORDINARY, memoryview)
    plain = _Hashing.BY_VALUE if proven else _Hashing.UNPROVEN
    code = getattr(method, "__code__", None)
    if code is None:
        inexact = hasattr(kind, "__float__") and not hasattr(kind, "__index__")
        return _Hashing.NUMBER if inexact or issubclass(kind, complex) else plain
    if dataclasses.is_dataclass(kind) and code.co_qualname.startswith("__create_fn__."):
        return _Hashing.FIELDS
    in_library = str(method.__module__).partition(".")[0] in sys.stdlib_module_names
    return plain if in_library else _Hashing.OPAQUE


@functools.lru_cache(maxsize=1024)
def _hashed_fields(kind: type) -> list[str]:
    owner = next(base for base in kind.__mro__ if "__hash__" in vars(base))
    return [f.name for f in dataclasses.fields(owner) if (f.compare if f.hash is None else f.hash)]
