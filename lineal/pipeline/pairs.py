"""A batch of key-value records, held as two lists."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

_SLICE = 2048


class Pairs:
    """Iterates as tuples, but is pickled, routed and merged without building any."""

    __slots__ = ("keys", "values")

    def __init__(self, keys: list[Any], values: list[Any]) -> None:
        self.keys = keys
        self.values = values

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return zip(self.keys, self.values)

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, part: slice) -> "Pairs":
        return Pairs(self.keys[part], self.values[part])

    def taken(self) -> "Pairs":
        """Its contents, which leaves the same two lists empty."""
        contents = self[:]
        del self.keys[:], self.values[:]
        return contents

    def extend(self, other: "Pairs") -> None:
        self.keys += other.keys
        self.values += other.values


Batch = list[Any] | Pairs


def sliced(keys: Iterable[Any], values: Iterable[Any]) -> Iterator[Pairs]:
    """Two columns that are already in memory as batches, with no second copy of them."""
    keys, values = iter(keys), iter(values)
    while some := list(islice(keys, _SLICE)):
        yield Pairs(some, list(islice(values, _SLICE)))
