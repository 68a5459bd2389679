"""The map side of a shuffle: a partition's records, split among the reducers, in one file."""

import pickle
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from lineal.errors import UsageError
from lineal.pipeline.pairs import Batch
from lineal.pipeline.records import Records
from lineal.serialization import dumps
from lineal.shuffle import keys
from lineal.shuffle.aggregation import Aggregator, Combining, Distinct
from lineal.shuffle.blocks import BlockFile, creating
from lineal.shuffle.encoding import Router, bundles, encode
from lineal.shuffle.slicing import Slicing


class Partitioning(Protocol):
    @property
    def numPartitions(self) -> int: ...

    @property
    def keyed(self) -> bool:
        """Whether it routes `Pairs`, rather than whole records."""

    def router(self, index: int, slices: int) -> Router[Any]:
        """How map task `index` splits its batches among the slices of all partitions."""


class ShuffleWriter(NamedTuple):
    partitioning: Partitioning
    slicing: Slicing = Slicing()
    aggregator: Aggregator | Distinct | None = None
    loose: bool = False  # whether a record may be longer than a pair

    def write(self, records: Records, index: int, path: str) -> tuple[BlockFile, bytes]:
        """The file, and a witness for `check_witness` if some keys had their own `__hash__`."""
        batches: Iterator[Batch]
        state = Combining(may_give_up=self.slicing.slices > 1)
        if self.aggregator:
            batches = self.aggregator.combine(records, state)
        else:
            batches = records.pairs(self.loose) if self.partitioning.keyed else records.batches()
        slices, batches = self.slicing.decide(batches)
        count = slices * self.partitioning.numPartitions
        route = self.partitioning.router(index, slices)
        keys.opaque_keys.clear()
        with creating(path, count) as writer:
            for block in bundles(encode(batches, route, count), count):
                writer.write(*block)
            samples = keys.witnesses()
            witness = dumps([(key, hash(key)) for key in samples]) if samples else b""
            file = writer.finish(path)
        return file._replace(deferred=state.gave_up, sums_integers=state.sums_integers), witness


def check_witness(witness: bytes) -> None:
    """Refuse a shuffle whose writer hashed a user's keys differently from this process."""
    recorded = pickle.loads(witness)
    if any(hash(key) != code for key, code in recorded):
        names = ", ".join(type(key).__qualname__ for key, _ in recorded if key is not None)
        raise UsageError(
            f"workers may disagree on the hash of keys of type {names}, so equal keys could be "
            "kept apart. A __hash__ must not depend on an address: id(), a class, or None before "
            "Python 3.12, which is why a cluster needs 3.12 for such keys. Or use a tuple or a "
            "frozen dataclass as the key"
        )
