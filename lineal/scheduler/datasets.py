"""What is stored, and where: the map outputs of shuffles and the partitions of cached RDDs.

Invariants:
- All that is stored agrees with one run of the lineage. A partition that was lost keeps its
  fingerprint; if it comes back different, everything computed from the old one is forgotten.
- A partition's accumulator updates are handed out once, however often it is lost.
"""

import pickle
import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator

from lineal.closures import Frozen
from lineal.rdd.base import BaseRDD, lineage
from lineal.rdd.dependencies import ShuffleDependency
from lineal.scheduler.commands import CacheNotice, Command, Discard
from lineal.scheduler.tasks import Stored, Updates
from lineal.shuffle.storage import Location

Owner = BaseRDD | ShuffleDependency


class Dataset:
    def __init__(self, owner: Owner, on_unreachable: Callable[[str], None]) -> None:
        name = self.name = owner.dataset
        self.owner = weakref.ref(owner, lambda _: on_unreachable(name))
        self.is_shuffle = isinstance(owner, ShuffleDependency)
        self.size = len(_rdd_of(owner).partitions)
        level = owner.storage_level if isinstance(owner, BaseRDD) else None
        self.evictable = level is not None and not level.useDisk
        self.outputs: dict[int, Stored] = {}
        self.fingerprints: dict[int, int] = {}
        self.holders: dict[int, int] = {}  # the worker that may have a partition as objects
        self.uncounted: dict[int, Updates] = {}
        self.counted: set[int] = set()
        self.bytes = self.evictable_bytes = 0
        self.listing: Frozen | None = None

    @property
    def complete(self) -> bool:
        return len(self.outputs) == self.size

    def notice(self) -> CacheNotice:
        rdd = _rdd_of(owner) if (owner := self.owner()) else None
        return CacheNotice(self.name, rdd, len(self.outputs), self.bytes)

    def frozen_outputs(self) -> Frozen:
        """What a reducer needs to find its blocks: the same bytes for every reducer."""
        if self.listing is None:
            outputs = [self.outputs[index] for index in range(self.size)]
            locations = [each.location for each in outputs if each.location.file.records]
            witnesses = {each.witness for each in outputs if each.witness}
            self.listing = Frozen.of(pickle.dumps((locations, witnesses)))
        return self.listing


def _rdd_of(owner: Owner) -> BaseRDD:
    return owner if isinstance(owner, BaseRDD) else owner.rdd


class Datasets:
    def __init__(
        self,
        emit: Callable[[Command], None],
        cache_limit: Callable[[], int],
        on_unreachable: Callable[[str], None],
    ) -> None:
        self._emit, self._cache_limit, self._on_unreachable = emit, cache_limit, on_unreachable
        self.by_name: dict[str, Dataset] = {}
        self.changed: list[str] = []  # each dataset that ever came back different, in order
        self._recent: OrderedDict[tuple[Dataset, int], None] = OrderedDict()
        self.evictable_bytes = 0
        self._unsettled: dict[Dataset, None] = {}
        self._settled: list[Updates] = []
        self.watched = False

    def watch(self) -> list[CacheNotice]:
        self.watched = True
        return [each.notice() for each in self.by_name.values() if not each.is_shuffle]

    def is_cached(self, rdd: BaseRDD) -> bool:
        return rdd.dataset in self.by_name and self.by_name[rdd.dataset].complete

    def of(self, owner: Owner) -> Dataset:
        if owner.dataset not in self.by_name:
            self.by_name[owner.dataset] = Dataset(owner, self._on_unreachable)
        return self.by_name[owner.dataset]

    def is_live(self, dataset: Dataset) -> bool:
        return self.by_name.get(dataset.name) is dataset

    def add(self, dataset: Dataset, stored: Stored, worker: int) -> bool:
        """Record a partition, and say whether it is the same as when it was last computed."""
        index, file = stored.location.partition, stored.location.file
        same = dataset.fingerprints.get(index, file.fingerprint) == file.fingerprint
        self.remove(dataset, index)
        dataset.outputs[index] = stored._replace(updates=b"")
        dataset.fingerprints[index] = file.fingerprint
        self._resized(dataset, file.size)
        if index not in dataset.counted and (stored.updates or index in dataset.uncounted):
            dataset.uncounted[index] = stored.updates
            self._unsettled[dataset] = None
        if not dataset.is_shuffle:
            dataset.holders[index] = worker
        if dataset.evictable:
            self._recent[dataset, index] = None
            self._count_bytes(dataset, file.size)
            self._make_room(dataset, index)
        if not same:
            self.changed.append(dataset.name)
        return same

    def touch(self, dataset: Dataset, index: int) -> None:
        if dataset.evictable:
            self._recent.move_to_end((dataset, index))

    def remove(self, dataset: Dataset, index: int) -> None:
        if stored := dataset.outputs.pop(index, None):
            dataset.listing = None
            self._resized(dataset, -stored.location.file.size)
            dataset.holders.pop(index, None)
            if dataset.evictable:
                del self._recent[dataset, index]
                self._count_bytes(dataset, -stored.location.file.size)
            self._emit(Discard(stored.location))

    def current(self, location: Location) -> Dataset | None:
        """The dataset that has this very file, if it has not been replaced or released."""
        dataset = self.by_name.get(location.dataset)
        stored = dataset.outputs.get(location.partition) if dataset else None
        return dataset if stored and stored.location == location else None

    def locations(self) -> Iterator[Location]:
        for dataset in self.by_name.values():
            yield from (stored.location for stored in dataset.outputs.values())

    def release(self, name: str) -> None:
        if dataset := self.by_name.pop(name, None):
            self._settle(dataset)
            self._unsettled.pop(dataset, None)
            if self.watched and not dataset.is_shuffle:
                self._emit(CacheNotice(name, None, 0, 0))
            if dataset.evictable:
                for index in dataset.outputs:
                    del self._recent[dataset, index]
                self._count_bytes(dataset, -dataset.evictable_bytes)

    def forget_derived(self, source: str, others: Iterable[BaseRDD]) -> set[BaseRDD]:
        """Drop all that was computed from `source`. Returns the RDDs that depend on it."""
        owners = {dataset: owner for dataset in self.by_name.values() if (owner := dataset.owner())}
        derived = derived_from({source}, [*map(_rdd_of, owners.values()), *others])
        for dataset, owner in owners.items():
            if _rdd_of(owner) in derived and dataset.name != source:
                for index in list(dataset.outputs):
                    self.remove(dataset, index)
                dataset.fingerprints.clear()
                dataset.uncounted.clear()
        return derived

    def take_updates(self) -> list[Updates]:
        """The accumulator updates that can no longer be part of a half-redone stage."""
        for dataset in [each for each in self._unsettled if each.complete or not each.is_shuffle]:
            self._settle(dataset)
            del self._unsettled[dataset]
        updates, self._settled = self._settled, []
        return updates

    def _settle(self, dataset: Dataset) -> None:
        self._settled += [updates for _, updates in sorted(dataset.uncounted.items()) if updates]
        dataset.counted.update(range(dataset.size) if dataset.is_shuffle else dataset.uncounted)
        dataset.uncounted.clear()

    def _make_room(self, dataset: Dataset, index: int) -> None:
        limit = self._cache_limit()
        # As in Spark, an RDD never evicts itself: a scan would then never find a partition.
        if dataset.evictable_bytes > limit:
            self._evict(dataset, index)
        while self.evictable_bytes > limit:
            self._evict(*next(key for key in self._recent if key[0] is not dataset))

    def _evict(self, dataset: Dataset, index: int) -> None:
        """Unlike a loss, this makes the partition's next computation a new one."""
        self.remove(dataset, index)
        del dataset.fingerprints[index]
        dataset.counted.discard(index)
        if updates := dataset.uncounted.pop(index, b""):
            self._settled.append(updates)

    def _resized(self, dataset: Dataset, change: int) -> None:
        dataset.bytes += change
        if self.watched and not dataset.is_shuffle:
            self._emit(dataset.notice())

    def _count_bytes(self, dataset: Dataset, change: int) -> None:
        dataset.evictable_bytes += change
        self.evictable_bytes += change


def derived_from(sources: set[str], roots: Iterable[BaseRDD]) -> set[BaseRDD]:
    """Those of the roots and their ancestors whose records come from any of these datasets."""
    derived: set[BaseRDD] = set()
    for rdd in lineage(roots):
        if rdd.dataset in sources or any(
            each.rdd in derived or (isinstance(each, ShuffleDependency) and each.dataset in sources)
            for each in rdd.dependencies
        ):
            derived.add(rdd)
    return derived
