import gc
import random
import shutil
import weakref

import pytest

from lineal import StorageLevel
from lineal.errors import JobFailedError, UsageError
from tests.observing import Watcher, eventually, flip, kill_workers, stored

pytestmark = pytest.mark.on_both_executors


def counted(sc, records=100, size=1):
    calls = sc.accumulator(0)
    return sc.range(records).map(lambda n: calls.add(1) or str(n).ljust(size)), calls


@pytest.mark.parametrize("level", ["MEMORY_ONLY", "MEMORY_AND_DISK", "DISK_ONLY", "OFF_HEAP"])
def test_a_kept_rdd_is_computed_once_until_it_is_unpersisted(sc, level):
    rdd, calls = counted(sc)
    rdd.persist(getattr(StorageLevel, level))
    assert rdd.cartesian(rdd).count() == 100 * rdd.count()
    assert calls.value == 100
    assert rdd.unpersist().count() == 100
    assert calls.value == 200


def test_every_task_sees_the_same_random_partitions(sc):
    rdd = sc.range(50, numSlices=5).map(lambda _: random.random()).cache()
    pairs = rdd.keyBy(float)
    assert pairs.join(pairs.mapValues(str)).count() == 50
    assert rdd.coalesce(1).collect() == rdd.collect()


def test_the_cache_outlives_its_workers(make_context):
    rdd, calls = counted(sc := make_context())
    before = rdd.cache().collect()
    kill_workers(sc)
    assert (rdd.collect(), calls.value) == (before, 100)


def test_a_damaged_partition_is_computed_again(make_context):
    rdd = (sc := make_context()).range(100).map(lambda n: [n]).cache()
    before = rdd.collect()
    flip(stored(sc, "rdd")[0][1])
    watcher = Watcher(sc)
    assert rdd.collect() == before
    assert watcher.partitions("collect") == [0, 1, 1]


def test_memory_levels_evict_the_least_recently_used_and_disk_levels_never(make_context):
    sc = make_context(conf={"spark.python.worker.memory": "10m"})
    (disk, a, b, c), calls = zip(*(counted(sc, 400, 10_000) for _ in range(4)))
    disk.persist(StorageLevel.MEMORY_AND_DISK)
    for rdd in (disk, a.cache(), b.cache(), a, c.cache(), a, disk, b):
        assert rdd.count() == 400
    assert [each.value for each in calls[:2]] == [400, 400]
    assert calls[2].value > 400


def test_the_level_cannot_change_while_it_is_in_force(sc):
    with pytest.raises(UsageError, match="unpersist"):
        sc.range(1).cache().persist(StorageLevel.DISK_ONLY)


@pytest.mark.parametrize("method", ["checkpoint", "localCheckpoint"])
def test_a_checkpoint_is_computed_once_and_frees_its_lineage(make_context, tmp_path, method):
    sc = make_context()
    sc.setCheckpointDir(tmp_path)
    calls = sc.accumulator(0)
    parent = sc.range(100).distinct()
    rdd, ancestor = parent.map(lambda n: calls.add(1) or n), weakref.ref(parent._node)
    getattr(rdd, method)()
    del parent
    assert rdd.map(lambda n: n + 1).sum() == 5050
    assert (rdd.sum(), calls.value, rdd.isCheckpointed()) == (4950, 100, True)
    assert b"distinct" not in rdd.toDebugString()
    eventually(lambda: gc.collect() is None or (ancestor() is None and not stored(sc, "shuffle")))


def test_a_lost_checkpoint_is_an_error(sc, tmp_path):
    sc.setCheckpointDir(tmp_path)
    (rdd := sc.range(9)).checkpoint()
    rdd.count()
    shutil.rmtree(rdd.getCheckpointFile().removeprefix("file:"))
    with pytest.raises(JobFailedError, match=r"checkpoint is lost.*part-0"):
        rdd.count()


def test_cleaned_shuffles_are_written_again(make_context):
    rdd = (sc := make_context()).range(10).distinct()
    rdd.count()
    rdd.cleanShuffleDependencies()
    eventually(lambda: stored(sc, "shuffle") == [[]])
    assert rdd.count() == 10
