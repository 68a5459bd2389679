"""Hash joins. Records come out in PySpark's order: by key as first seen, left before right."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

from lineal.pipeline.pairs import Pairs
from lineal.pipeline.records import Chunks, Records
from lineal.shuffle.grouping import Side, gathered


def join(lefts: Records, rights: Records, keep_left: bool, keep_right: bool) -> Chunks:
    """`keep_left` and `keep_right` pair that side's unmatched records with `None`."""
    for left, right in gathered(lefts, rights):
        for pairs in left.pairs():
            if right.lists:
                yield _with_many(pairs, right.lists, (None,) if keep_left else ())
            else:
                yield _with_one(pairs, right.single, keep_left)
        if keep_right:
            for pairs in _unmatched(right, left):
                yield Pairs(pairs.keys, [(None, value) for value in pairs.values])


def subtract(lefts: Records, rights: Records) -> Iterator[Pairs]:
    """The left records whose key is not on the right."""
    for left, right in gathered(lefts, rights):
        yield from _unmatched(left, right)


def intersect(lefts: Records, rights: Records) -> Chunks:
    """The keys that are on both sides."""
    for left, right in gathered(lefts, rights):
        yield filter(right.keys().__contains__, left.keys())


def _with_many(pairs: Pairs, right: dict[Any, Any], absent: tuple[None, ...]) -> Iterator[Any]:
    # A generator: one hot key can make far more records than fit in memory.
    for key, value in pairs:
        for other in right.get(key, absent):
            yield key, (value, other)


def _with_one(pairs: Pairs, right: dict[Any, Any], keep_left: bool) -> Pairs:
    # No Python loop at all, and no lookup but one when every key has its match.
    try:
        others = list(map(right.get if keep_left else right.__getitem__, pairs.keys))
    except KeyError:
        pairs = _only(pairs, list(map(right.__contains__, pairs.keys)))
        others = list(map(right.__getitem__, pairs.keys))
    return Pairs(pairs.keys, list(zip(pairs.values, others)))


def _unmatched(side: Side, other: Side) -> Iterator[Pairs]:
    others = other.keys()
    for pairs in side.pairs():
        yield _only(pairs, [key not in others for key in pairs.keys])


def _only(pairs: Pairs, wanted: list[bool]) -> Pairs:
    return Pairs(list(compress(pairs.keys, wanted)), list(compress(pairs.values, wanted)))
