"""RDDs with no parent."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any

from lineal.callsite import call_site
from lineal.closures import freeze
from lineal.errors import StorageError
from lineal.pipeline.records import Chunks, Records
from lineal.rdd.base import BaseRDD, Compute
from lineal.shuffle.blocks import creating
from lineal.shuffle.encoding import encode
from lineal.shuffle.packing import packed, unpacked
from lineal.shuffle.storage import FetchError, Location, Storage

_SPARK_BATCH = 1024
_CHUNK = 4096


class EmptyRDD(BaseRDD):
    def __init__(self) -> None:
        super().__init__([])


class SourceRDD(BaseRDD):
    """One partition for each split, whose chunks of records a worker gets from `read(split)`."""

    def __init__(self, splits: Sequence[Any], read: Callable[[Any], Chunks]) -> None:
        super().__init__(splits)
        self._read = read

    def _compute(self) -> Compute:
        return partial(_reading, self._read)


def _reading(
    read: Callable[[Any], Chunks], index: int, split: Any, inputs: list[Records]
) -> Records:
    return Records(read, split)


class RangeRDD(SourceRDD):
    def __init__(self, numbers: range, slices: int) -> None:
        starts = (i * len(numbers) // slices for i in range(slices + 1))
        super().__init__([numbers[start:end] for start, end in pairwise(starts)], _listed)


def _listed(numbers: range) -> Iterator[list[int]]:
    return (list(numbers[start : start + _CHUNK]) for start in range(0, len(numbers), _CHUNK))


class ParallelCollectionRDD(SourceRDD):
    """The driver's data, pickled at the call. Each task is sent only its own slice."""

    def __init__(self, items: list[Any], slices: int, batch_size: int) -> None:
        # Spark slices batches of items, not items, and programs can see where it cuts.
        batch = max(1, min(len(items) // slices, batch_size or _SPARK_BATCH))
        batches = -(-len(items) // batch)
        starts = [i * batches // slices * batch for i in range(slices + 1)]
        remaining, what = iter(items), f"The data of {call_site()}"
        splits, self._captured = [], []
        for start, end in pairwise(starts):
            part = islice(remaining, end - start)
            chunks = iter(lambda part=part: list(islice(part, _SPARK_BATCH)), [])  # type: ignore[misc]
            frozen = [freeze(packed(chunk), what, is_data=True) for chunk in chunks]
            splits.append([each.data for each in frozen])
            self._captured += [value for each in frozen for value in each.captured]
        super().__init__(splits, partial(map, unpacked))


class CheckpointRDD(SourceRDD):
    def __init__(self, locations: list[Location]) -> None:
        super().__init__(locations, _restored)

    def preferred_locations(self, index: int) -> Sequence[str]:
        return [host] if (host := self.partitions[index].host) else []


def write_checkpoint(name: str, shared: str | None, index: int, records: Records) -> Chunks:
    """In a directory that all workers see, or else in this one's scratch directory."""
    storage = Storage.current
    if shared:
        os.stat(os.path.dirname(shared))  # a worker that cannot see it must not make its own
    directory = shared or os.path.join(storage.scratch, name)
    path = os.path.join(directory, f"part-{index:05}-{os.urandom(4).hex()}")
    with creating(path, 1) as writer:
        for block in encode(records.batches()):
            writer.write(0, block.data, len(block.batch))
        return [[Location(name, index, "" if shared else storage.host, writer.finish(path))]]


def _restored(location: Location) -> Chunks:
    storage = Storage.current
    try:
        here = location._replace(host=location.host or storage.host)
        yield from map(unpacked, storage.fetcher([(here, 0)]).blocks([here], 0))
    except FetchError as error:
        raise StorageError(
            f"a checkpoint is lost, and no lineage is left to compute it from ({error})"
        ) from None
