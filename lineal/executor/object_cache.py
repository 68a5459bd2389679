"""Cached partitions that a worker also keeps as objects, so that iterations do not unpickle.

Only deeply immutable records qualify, judged by exact type: a task cannot alter them for the
next. The partition's file remains the real copy, so any of this can be dropped at any time.
"""

import os
from collections import OrderedDict
from itertools import chain, compress
from typing import Any

from lineal.memory import gauge
from lineal.pipeline.pairs import Batch, Pairs
from lineal.shuffle.packing import SCALARS, unpacked

_SHARE = 0.3
_OBJECT_BYTES = 48
_CONTAINERS = frozenset({tuple, frozenset})


class Candidate:
    """A partition that is being written, for as long as it qualifies."""

    def __init__(self) -> None:
        self.batches: list[Batch] | None = []
        self.size = 0

    def add(self, batch: Batch, block: bytes) -> None:
        if self.batches is None:
            return
        columns = [batch.keys, batch.values] if isinstance(batch, Pairs) else [batch]
        counts = [_immutable_objects(column) for column in columns]
        self.size += len(block) + _OBJECT_BYTES * sum(counts)
        if not all(counts) or (self.size > 1 << 16 and self.size > _SHARE * gauge.budget):
            self.batches = None
        else:
            # As the file gives them, shared objects and all, or what is made from them would
            # have another fingerprint when it is made again from the file.
            self.batches.append(unpacked(block))


class ObjectCache:
    def __init__(self) -> None:
        self._entries: OrderedDict[str, Candidate] = OrderedDict()
        self._size = 0

    def get(self, path: str) -> list[Batch] | None:
        if path not in self._entries:
            return None
        self._entries.move_to_end(path)
        return self._entries[path].batches

    def put(self, path: str, candidate: Candidate) -> None:
        if candidate.batches is not None:
            self._entries[path] = candidate
            self._size += candidate.size
            while self._size > 1 << 16 and self._size > _SHARE * gauge.budget:
                self._size -= self._entries.popitem(last=False)[1].size

    def forget(self, paths: set[str]) -> None:
        for path in [p for p in self._entries if p in paths or os.path.dirname(p) in paths]:
            self._size -= self._entries.pop(path).size

    def clear(self) -> None:
        self._entries.clear()
        self._size = 0


def _immutable_objects(level: list[Any]) -> int:
    """How many objects these records are made of, or 0 if any of them is mutable."""
    count = 0
    while level:
        count += len(level)
        nested = set(map(type, level)) - SCALARS
        if not nested:
            break
        if not nested <= _CONTAINERS:
            return 0
        containers = compress(level, map(nested.__contains__, map(type, level)))
        level = list(chain.from_iterable(containers))
    return count
