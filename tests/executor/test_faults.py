"""The exact answer after any crash, with only the lost work done again."""

import ctypes
import gc
import os
import random
import signal
import time
from collections import Counter
from operator import add

import psutil
import pytest

from lineal import TaskContext
from lineal.errors import JobFailedError, RecomputedError
from tests import observing
from tests.observing import Scratch, Watcher, eventually, first_time, kill_workers, stored

pytestmark = pytest.mark.on_both_executors

MANNERS = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "exit": lambda: os._exit(3),
    "segfault": lambda: ctypes.string_at(0),
}
DAMAGE = [observing.delete, observing.truncate, observing.flip]


class Bomb:
    """Goes off once, in a worker, when it is pickled or unpickled."""

    def __init__(self, marker, manner, when):
        self.state = marker, manner, when

    def tick(self, now):
        marker, manner, when = self.state
        if now == when and TaskContext.get() and first_time(marker):
            MANNERS[manner]()

    def __getstate__(self):
        self.tick("pickle")
        return self.state

    def __setstate__(self, state):
        self.state = state
        self.tick("unpickle")


@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.parametrize("place", ["unpickling", "running", "writing", "reducing", "sending"])
def test_a_worker_that_dies_costs_one_task(sc, tmp_path, place, manner):
    marker = tmp_path / "died"
    when = {"unpickling": "unpickle", "writing": "pickle", "sending": "pickle"}.get(place, place)
    bomb, maps, reduces = Bomb(marker, manner, when), sc.accumulator(0), sc.accumulator(0)

    def mapped(n):
        maps.add(1)
        bomb.tick("running" if n == 15_000 else "")
        return n % 5000, (n, bomb if place == "writing" and n == 19_999 else None)

    def reduced(pair):
        reduces.add(1)
        bomb.tick("reducing" if pair[0] == 2000 else "")
        last = place == "sending" and pair[0] == 4999
        return pair[0], sum(n for n, _ in pair[1]), str(pair[0]) * 500, bomb if last else None

    watcher = Watcher(sc)
    rows = sc.range(20_000, numSlices=4).map(mapped).groupByKey(3).map(reduced).collect()
    assert marker.exists()
    assert sorted(row[:2] for row in rows) == [(k, 4 * k + 30_000) for k in range(5000)]
    assert (maps.value, reduces.value, len(watcher.started)) == (20_000, 5000, 4 + 3 + 1)


def test_workers_that_die_idle_cost_nothing(make_context):
    counts = (sc := make_context()).range(100).keyBy(lambda n: n % 3).countByKey
    rdd = sc.range(100).distinct()
    assert rdd.count() == 100
    kill_workers(sc)
    watcher = Watcher(sc)
    assert (rdd.count(), counts()) == (100, {0: 34, 1: 33, 2: 33})
    assert watcher.partitions("distinct") == []


def test_a_partition_that_always_kills_its_worker_is_given_up(sc):
    watcher = Watcher(sc)
    with pytest.raises(JobFailedError, match=r"Stage \d+ .*4 times on partition 1.*SIGSEGV"):
        sc.range(2).foreach(lambda n: n and MANNERS["segfault"]())
    assert watcher.partitions("foreach") == [0, 1, 1, 1, 1]
    assert sc.range(3).count() == 3


@pytest.mark.local_only
def test_a_task_killed_for_memory_is_reported_as_that(make_context, monkeypatch):
    kills = iter(range(100))
    monkeypatch.setattr("lineal.executor.pool.out_of_memory_kills", lambda: next(kills))
    with pytest.raises(JobFailedError, match=r"out of memory.*spark\.python\.worker\.memory"):
        make_context().range(1).foreach(lambda _: MANNERS["kill"]())


def test_an_exception_is_retried_only_when_the_master_asks(make_context):
    def flaky(n):
        return n / (TaskContext.get().attemptNumber() // 2)

    assert make_context("local[2,3]").range(3).map(flaky).collect() == [0, 1, 2]
    with pytest.raises(JobFailedError, match="ZeroDivision"):
        make_context("local[2,2]").range(3).map(flaky).collect()


def two_shuffles(sc):
    sums = sc.range(300, numSlices=3).keyBy(lambda n: n % 30).reduceByKey(add, 4)
    return sums.keyBy(lambda kv: kv[0] % 7).groupByKey(2).mapValues(sorted)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("ancestor_too", [False, True])
def test_a_damaged_shuffle_file_reruns_only_its_map_task(make_context, damage, ancestor_too):
    rdd = two_shuffles(sc := make_context())
    expected = rdd.collect()
    first, second = stored(sc, "shuffle")
    damage(second[2])
    if ancestor_too:
        first[1].unlink()
    watcher = Watcher(sc)
    assert rdd.collect() == expected
    assert set(watcher.partitions("groupByKey")) == {2}
    assert watcher.partitions("reduceByKey") == [1] * ancestor_too


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_file_damaged_during_a_job_spares_the_finished_reducers(make_context, tmp_path, damage):
    sc = make_context("local")
    directory = Scratch(sc)

    def vandalise(index, records):
        yield from records
        if first_time(tmp_path / "done"):
            [victim] = directory.glob("shuffle-*/1-*")
            damage(victim, victim.stat().st_size - 1) if damage is DAMAGE[2] else damage(victim)

    watcher = Watcher(sc)
    rdd = sc.range(90, numSlices=3).distinct(2).mapPartitionsWithIndex(vandalise)
    assert sorted(rdd.collect()) == list(range(90))
    assert watcher.partitions("distinct") == [0, 1, 1, 2]
    assert watcher.partitions("collect") == [0, 1, 1]


def test_user_code_cannot_swallow_a_lost_input(make_context):
    def lenient(records):
        try:
            yield from records
        except BaseException:
            return

    rdd = (sc := make_context()).range(50).repartition(2).mapPartitions(lenient)
    assert rdd.count() == 50
    stored(sc, "shuffle")[0][0].unlink()
    assert rdd.cache().count() == 50


def test_every_file_may_go_at_once(make_context):
    rdd = (sc := make_context()).range(500, numSlices=50).distinct().distinct(3)
    assert rdd.count() == 500
    for files in stored(sc, "shuffle"):
        for file in files:
            file.unlink()
    assert rdd.count() == 500


def by_chance(rdd):
    return rdd.map(lambda n: [random.random(), n])


UNSTEADY = {
    "random keys": lambda r: by_chance(r).groupByKey(5).values().flatMap(iter),
    "repartitions": lambda r: (
        by_chance(r).sortByKey(True, 1).repartition(5).repartition(7).values()
    ),
    "a random cache": lambda r: by_chance(r).cache().partitionBy(5).values(),
}


@pytest.mark.parametrize("pipeline", UNSTEADY)
def test_output_that_differs_when_recomputed_never_mixes(make_context, tmp_path, pipeline):
    sc = make_context("local")
    directory, seen = Scratch(sc), sc.accumulator(0)

    def vandalise(index, records):
        yield from records
        if index == 1 and first_time(tmp_path / "done"):
            for file in [*directory.glob("shuffle-*/0-*"), *directory.glob("rdd-*/0-*")]:
                file.unlink()

    rdd = UNSTEADY[pipeline](sc.range(1000, numSlices=4)).mapPartitionsWithIndex(vandalise)
    assert Counter(rdd.map(lambda n: seen.add(1) or n).collect()) == Counter(range(1000))
    assert seen.value == 1000


def test_an_iterator_fails_rather_than_mix_two_runs(make_context):
    sc = make_context()
    steady, unsteady = sc.range(99).repartition(3), UNSTEADY["random keys"](sc.range(99))
    iterators = [rdd.toLocalIterator() for rdd in (steady, unsteady)]
    heads = [next(records) for records in iterators]
    for files in stored(sc, "shuffle"):
        files[0].unlink()
    assert sorted([heads[0], *iterators[0]]) == list(range(99))
    with pytest.raises(RecomputedError, match="random"):
        list(iterators[1])


def test_output_made_from_cached_objects_is_the_same_when_made_from_their_file(make_context):
    sc = make_context()
    colours = sc.range(60_000).map(lambda n: (n % 4, "red" if n % 3 else "blue")).cache()
    records = colours.filter(lambda pair: pair[1] == "red").partitionBy(4).toLocalIterator()
    next(records)
    kill_workers(sc)
    stored(sc, "shuffle")[0][0].unlink()
    assert sum(1 for _ in records) == 39_999


def test_cancelling_one_of_two_jobs_that_share_a_stage(sc, tmp_path):
    gate = tmp_path / "open"
    shared = sc.range(8).map(lambda n: eventually(gate.exists) or n).distinct()
    first, second = shared._submit(), shared._submit()
    first.cancel("by the test")
    with pytest.raises(JobFailedError, match="by the test"):
        first.records()
    gate.touch()
    assert sorted(second.records()) == list(range(8))


def test_what_is_unreachable_is_freed_without_a_collection(make_context):
    sc = make_context()
    gc.disable()
    try:
        for _ in range(200):
            table = sc.broadcast(1)
            rdd = sc.range(50).map(lambda n, t=table: (n, t.value)).cache().reduceByKey(add)
            assert rdd.count() == 50
        del table
        assert rdd.sortByKey().count() == 50
        eventually(lambda: len(Scratch(sc).names()) == 4)
        del rdd
        eventually(lambda: Scratch(sc).names() == ["files"])
    finally:
        gc.enable()
    assert not sc._engine.loop.scheduler.datasets.by_name


def test_a_worker_gives_back_the_memory_of_a_freed_broadcast(make_context):
    sc = make_context("local")
    table = sc.broadcast(bytes(100 << 20))
    [worker] = sc.range(1).map(lambda _, t=table: len(t.value) and os.getpid()).collect()
    loaded = psutil.Process(worker).memory_info().rss
    table.destroy()
    eventually(lambda: psutil.Process(worker).memory_info().rss < loaded - (90 << 20))


@pytest.mark.parametrize("action", ["shuffle", "spill", "cache"])
def test_a_full_disk_names_the_directory_and_the_setting(make_context, tmp_path, action):
    def fill(n):
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
        return n, str(n) * 20

    force = {"spark.shuffle.spill.numElementsForceSpillThreshold": 1000}
    pairs = make_context(conf={"spark.local.dir": tmp_path} | force).range(9000).map(fill)
    rdd = {
        "shuffle": pairs.groupByKey,
        "spill": lambda: pairs.sortByKey(True, 1),
        "cache": pairs.cache,
    }
    with pytest.raises(JobFailedError, match=rf"scratch directory {tmp_path}.*spark\.local\.dir"):
        rdd[action]().count()


def test_a_result_too_large_is_refused_before_it_is_all_computed(make_context):
    sc = make_context(conf={"spark.driver.maxResultSize": "2m"})
    with pytest.raises(JobFailedError, match=r"2\.0 MiB.*spark\.driver\.maxResultSize"):
        sc.range(10**12).collect()
    assert sum(1 for _ in sc.range(10**6, numSlices=10).toLocalIterator()) == 10**6


def test_open_files_stay_bounded_with_many_partitions(run_script):
    run_script(
        """
        import resource
        from lineal import SparkContext
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        pairs = SparkContext("local[2]").range(30_000, numSlices=300).keyBy(lambda n: n % 999)
        assert pairs.groupByKey(300).coalesce(1).count() == 999
        """
    )


@pytest.mark.local_only
def test_descriptors_and_objects_are_flat_over_many_jobs(make_context):
    sc = make_context()

    def held_after(jobs):
        for _ in range(jobs):
            sc.range(8).keyBy(lambda n: n % 2).reduceByKey(add).cache().count()
        time.sleep(0.1)
        gc.collect()
        processes = map(psutil.Process, [os.getpid(), *observing.worker_pids(sc)])
        return [process.num_fds() for process in processes], len(gc.get_objects())

    (descriptors, objects), later = held_after(1100), held_after(500)
    assert later[0] == descriptors
    assert later[1] < objects + 100
