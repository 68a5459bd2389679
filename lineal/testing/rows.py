"""Pairing the rows of two results, and showing those that differ."""

import math
from collections import deque
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice, zip_longest
from typing import Any, NamedTuple

# How many unmatched rows one row is tried against, which keeps a wholly wrong result linear.
_CANDIDATES = 200


class Pair(NamedTuple):
    """A side that has no row is `None`."""

    actual: Any
    expected: Any
    equal: bool


class Tolerance(NamedTuple):
    relative: float
    absolute: float

    def admits(self, actual: Any, expected: Any) -> bool:
        if isinstance(actual, dict) and isinstance(expected, dict):
            same_keys = actual.keys() == expected.keys()
            return same_keys and all(self.admits(actual[key], expected[key]) for key in actual)
        if any(isinstance(actual, cls) and isinstance(expected, cls) for cls in (list, tuple)):
            return len(actual) == len(expected) and all(map(self.admits, actual, expected))
        for cls in float, Decimal:
            if isinstance(actual, cls) and isinstance(expected, cls):
                a, b = actual, expected
                if not (math.isfinite(a) and math.isfinite(b)):
                    return a == b or (a != a and b != b)
                bound = cls(self.absolute) + cls(self.relative) * abs(b)  # type: ignore[operator]
                return bool(abs(a - b) <= bound)  # type: ignore[operator]
        return bool(actual == expected)


def in_order(actual: Sequence[Any], expected: Sequence[Any], close: Tolerance) -> list[Pair]:
    return [Pair(a, b, close.admits(a, b)) for a, b in zip_longest(actual, expected)]


def in_any_order(actual: Sequence[Any], expected: Sequence[Any], close: Tolerance) -> list[Pair]:
    """Each row with its equal, and those that have none with each other."""
    waiting = deque(sorted(expected, key=_sort_key))
    spare: deque[Any] = deque()  # expected rows that sort before the present one
    pairs = []
    for row in sorted(actual, key=_sort_key):
        key = _sort_key(row)
        while waiting and _sort_key(waiting[0]) < key:
            spare.appendleft(waiting.popleft())
        partners = _take(row, waiting, close, 1) or _take(row, spare, close, _CANDIDATES)
        partners = partners or _take(row, waiting, close, _CANDIDATES)
        pairs.append(Pair(row, partners[0] if partners else None, bool(partners)))
    left = iter([*reversed(spare), *waiting])
    pairs = [each if each.equal else each._replace(expected=next(left, None)) for each in pairs]
    return pairs + [Pair(None, each, False) for each in left]


def report(pairs: Sequence[Pair]) -> str:
    lines = []
    for side, name in enumerate(("actual", "expected")):
        lines.append(f"*** {name} ***")
        lines += [f"{' ' if x.equal else '!'} {x[side]}" for x in pairs if x[side] is not None]
    return "\n".join(lines)


def _take(row: Any, rows: deque[Any], close: Tolerance, tries: int) -> list[Any]:
    for place, other in enumerate(islice(rows, tries)):
        if close.admits(row, other):
            del rows[place]
            return [other]
    return []


def _sort_key(value: Any) -> tuple[int, Any]:
    """Orders values of any types, and puts numbers that are close next to each other."""
    if isinstance(value, dict):
        return 3, sorted(map(_sort_key, value.items()))
    if isinstance(value, list | tuple):
        return 3, [_sort_key(each) for each in value]
    if isinstance(value, int | float | Decimal) and value == value:
        return 1, value
    if isinstance(value, bytearray):
        value = bytes(value)
    return (0, 0) if value is None else (2, str(value))
