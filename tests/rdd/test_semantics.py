"""What programs can see of how their functions are run."""

import math
import random
import re
import time
from operator import add

import numpy as np
import pytest

from lineal.errors import JobFailedError, UnsupportedError, UsageError
from tests.observing import Watcher

pytestmark = pytest.mark.on_both_executors


def append(items, item):
    items.append(item)
    return items


def extend(items, more):
    items.extend(more)
    return items


def test_a_zero_value_is_never_shared(make_context):
    sc, zero = make_context("local"), []
    numbers = sc.range(6, numSlices=3)
    for _ in range(2):
        assert numbers.aggregate(zero, append, extend) == [0, 1, 2, 3, 4, 5]
        for nested in (zero, [[]]):
            grouped = numbers.keyBy(lambda n: n % 2).aggregateByKey(
                nested,
                lambda acc, n: [append(acc[0] if acc else [], n)],
                lambda a, b: [a[0] + b[0]],
            )
            assert grouped.collect() == [(0, [[0, 2, 4]]), (1, [[1, 3, 5]])]
        by_key = numbers.keyBy(lambda n: n % 2).aggregateByKey(zero, append, extend)
        assert by_key.collect() == [(0, [0, 2, 4]), (1, [1, 3, 5])]
    assert zero == []


def test_coalesced_partitions_do_not_share_a_closure(sc):
    seen = []
    sizes = sc.range(4, numSlices=4).map(lambda n: len(append(seen, n)))
    assert sizes.coalesce(1).collect() == [1, 1, 1, 1]


def test_each_reading_of_a_partition_has_its_own_closure(sc):
    rng = random.Random(1)
    draws = sc.range(5).map(lambda _: rng.random()).coalesce(1)
    assert all(left == right for left, right in draws.zip(draws).collect())


@pytest.mark.parametrize("operation", ["distinct", "groupByKey", "sortByKey", "repartition"])
def test_a_shuffle_leaves_its_parent_unfrozen(sc, operation):
    key = 0
    pairs = sc.range(1).map(lambda n: (key, n))
    for key in (1, 2):
        arguments = [2] * (operation == "repartition")
        assert getattr(pairs, operation)(*arguments).keys().collect() == [key]


def test_unpersisting_does_not_thaw_a_step(sc):
    rdd = sc.parallelize([0], 1)
    for step in (1, 10, 100):
        following = rdd.map(lambda n: n + step)  # noqa: B023
        rdd.unpersist()
        (rdd := following.cache()).count()
    assert rdd.collect() == [111]


def test_records_carry_the_class_of_their_own_job(sc):
    class Item:
        def score(self):
            return weight

    for weight in (1, 10, 1, 100):
        items = sc.range(8, numSlices=1).map(lambda n: (n, Item())).partitionBy(8).values()
        assert items.map(lambda item: time.sleep(0.01) or item.score()).collect() == [weight] * 8


def test_a_large_class_is_not_sent_with_each_record(make_context):
    table = dict.fromkeys(range(400_000))

    class Item:
        def known(self):
            return len(table)

    sc = make_context(conf={"spark.driver.maxResultSize": "20m"})
    assert len(sc.range(5000).map(lambda _: Item()).collect()) == 5000
    long_keys = sc.range(4000).map(lambda n: str(n).ljust(10_000))
    assert long_keys.sortBy(str).count() == 4000


def test_a_group_is_no_tuple_and_its_data_is_its_own(sc):
    group = sc.parallelize([(1, 2), (1, 3)]).groupByKey().values().first()
    group.data.reverse()
    assert (isinstance(group, tuple | list), list(group)) == (False, [3, 2])


def test_a_missing_input_fails_only_its_own_job(sc):
    with pytest.raises(FileNotFoundError):
        sc.textFile("no such file").keyBy(len).partitionBy(2).collect()
    assert sc.range(3).count() == 3


STOPPING = {
    "map": lambda r, f: r.map(f).collect(),
    "filter": lambda r, f: r.filter(f).count(),
    "flatMap": lambda r, f: r.flatMap(f).take(5),
    "keyBy": lambda r, f: r.keyBy(f).collect(),
    "mapValues": lambda r, f: r.mapValues(f).collect(),
    "before mapPartitions": lambda r, f: r.map(f).mapPartitions(list).collect(),
    "mapPartitions": lambda r, f: r.mapPartitions(f).mapPartitions(list).collect(),
    "reduceByKey": lambda r, f: r.reduceByKey(f).collect(),
    "counting": lambda r, f: r.flatMap(f).map(lambda x: (x, 1)).reduceByKey(add).collect(),
    "createCombiner": lambda r, f: r.combineByKey(f, add, add).collect(),
    "mergeCombiners": lambda r, f: r.combineByKey(int, add, f).collect(),
    "partitionFunc": lambda r, f: r.partitionBy(2, f).collect(),
    "sortByKey": lambda r, f: r.sortByKey(keyfunc=f, numPartitions=1).collect(),
    "repartitionAndSort": lambda r, f: r.repartitionAndSortWithinPartitions(keyfunc=f).count(),
    "top": lambda r, f: r.top(2, key=f),
    "max": lambda r, f: r.max(key=f),
    "reduce": lambda r, f: r.reduce(f),
    "foreach": lambda r, f: r.foreach(f),
    "pipe": lambda r, f: r.map(f).pipe("cat").collect(),
}


@pytest.mark.parametrize("place", STOPPING)
@pytest.mark.parametrize("function", [lambda *_: next(iter(())), lambda a, b=0: next(iter(()))])
def test_stop_iteration_fails_the_job(sc, place, function):
    with pytest.raises(JobFailedError, match="StopIteration") as caught:
        STOPPING[place](sc.parallelize([(1, 1)] * 4, 2), function)
    assert isinstance(caught.value.__cause__, StopIteration)


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: (1, (x,))])
def test_a_task_cannot_alter_the_cache(sc, wrap):
    cached = sc.parallelize([wrap([0]), wrap([0])]).cache()
    for _ in range(2):
        grown = cached.map(lambda r: append(r if isinstance(r, list) else r[1][0], 1))
        assert grown.collect() == [[0, 1], [0, 1]]
    assert cached.collect() == [wrap([0])] * 2


@pytest.mark.parametrize("cached", [False, True])
def test_map_partitions_gets_a_real_iterator(sc, cached):
    numbers = sc.parallelize([1, 2], 1)
    numbers = numbers.cache() if cached else numbers
    for _ in range(2):
        assert numbers.mapPartitions(lambda it: [sum(it), sum(it)]).collect() == [3, 0]


def test_records_flow_one_at_a_time(sc):
    def reused(_):
        for n in range(3):
            buffer[0] = n
            yield buffer

    buffer = [None]
    assert sc.range(1, numSlices=1).mapPartitions(reused).map(tuple).collect() == [(0,), (1,), (2,)]
    assert sc.parallelize([1, 0], 1).map(lambda n: 1 / n).first() == 1


def test_five_thousand_steps(sc):
    maps = parts = sc.range(3)
    for _ in range(5000):
        maps = maps.map(lambda n: n + 1)
        parts = parts.mapPartitions(lambda it: (n + 1 for n in it))
    assert maps.collect() == parts.collect() == [5000, 5001, 5002]
    assert len(maps.toDebugString().splitlines()) == 5001


def test_two_thousand_unions(sc):
    plain = mapped = sc.emptyRDD()
    for n in range(2000):
        plain = plain.union(sc.parallelize([n], 1))
        mapped = mapped.union(sc.parallelize([n], 1)).map(abs) if n < 200 else mapped
    assert plain.collect() == list(range(2000))
    assert mapped.collect() == list(range(200))
    assert len(plain.toDebugString().splitlines()) == 4000


@pytest.mark.parametrize("step", ["mapValues", "map"])
@pytest.mark.parametrize("act_each_round", [False, True])
@pytest.mark.local_only
def test_a_thousand_cached_rounds_run_each_task_once(sc, step, act_each_round):
    pairs, watcher = sc.parallelize([(0, 0), (1, 0)], 2), Watcher(sc)
    more = {"mapValues": lambda n: n + 1, "map": lambda kv: (kv[0], kv[1] + 1)}[step]
    for _ in range(1000):
        pairs = getattr(pairs, step)(more).reduceByKey(add).cache()
        if act_each_round:
            pairs.count()
    assert pairs.collect() == [(0, 1000), (1, 1000)]
    assert len(watcher.started) <= 4002
    assert pairs.toDebugString().count(b"reduceByKey") == 1000


def test_a_lineage_that_doubles_at_each_step(sc):
    pairs = sc.parallelize([(1, 1)], 1)
    for _ in range(60):
        pairs = pairs.join(pairs, 1).mapValues(sum).cache()
    assert pairs.collect() == [(1, 2**60)]
    assert len(pairs.toDebugString().splitlines()) < 11_000


def test_the_debug_string_has_sparks_layout(sc):
    left = sc.parallelize([(1, 2)], 12).setName("left")
    right = sc.parallelize([(1, 2)], 2).reduceByKey(add).cache()
    right.count()
    text = str(left.join(right, 5).keys().toDebugString())
    assert re.sub(r"\[\d+\]| at test_semantics.py:\d+|\d+\.\d", "", text).splitlines() == [
        "(5) MapPartitionsRDD at keys []",
        " |  CoGroupedRDD at join []",
        " +-(12) left ParallelCollectionRDD at parallelize []",
        " +-(2) ShuffledRDD at reduceByKey [Memory Serialized 1x Replicated]",
        "    |      CachedPartitions: 2; MemorySize:  B; DiskSize:  B",
        "    +-(2) ParallelCollectionRDD at parallelize []",
    ]


def test_take_scans_only_what_it_needs(sc):
    watcher = Watcher(sc)
    assert sc.range(1000, numSlices=100).take(12) == list(range(12))
    assert watcher.partitions("take") == [0, 1]


def test_an_iterator_computes_a_partition_when_it_gets_there(sc):
    watcher, records = Watcher(sc), sc.range(6, numSlices=3).toLocalIterator()
    assert [next(records) for _ in range(3)] == [0, 1, 2]
    assert len(watcher.started) == 2
    assert list(records) == [3, 4, 5]
    assert list(sc.range(6, numSlices=3).toLocalIterator(True)) == list(range(6))


def test_inputs_that_share_a_partitioner_are_not_shuffled_again(sc):
    placed = sc.range(20).keyBy(lambda n: n % 5).partitionBy(3)
    placed.count()
    watcher = Watcher(sc)
    assert placed.join(placed.mapValues(str)).reduceByKey(max).count() == 5
    assert {operation for operation, _ in watcher.started} == {"count"}


def test_a_sort_runs_the_users_functions_once(sc):
    calls = sc.accumulator(0)
    assert sc.range(100).sortBy(lambda n: calls.add(1) or -n).collect() == list(range(99, -1, -1))
    assert calls.value == 100
    sc.range(10).keyBy(lambda n: calls.add(1) or n).union(sc.emptyRDD()).sortByKey().count()
    assert calls.value == 110


@pytest.mark.parametrize(("records", "before", "after"), [(10, 1, 4), (12, 12, 4), (1000, 7, 9)])
def test_repartition_is_even(sc, records, before, after):
    sizes = sc.range(records, numSlices=before).repartition(after).glom().map(len).collect()
    assert sum(sizes) == records
    assert max(sizes) - min(sizes) <= 2


def test_zip_refuses_partitions_of_unequal_length(sc):
    with pytest.raises(JobFailedError, match="shorter"):
        sc.range(4).zip(sc.range(3)).collect()


def test_zip_with_index_refuses_a_partition_that_changes_size(sc):
    changing = sc.range(2).flatMap(lambda _: range(random.SystemRandom().randrange(10**5)))
    with pytest.raises(JobFailedError, match="changed size"):
        changing.zipWithIndex().count()
    assert changing.cache().zipWithIndex().values().max() == changing.count() - 1


def test_a_histogram_agrees_with_its_own_edges(sc):
    values = sc.parallelize([0.3, None, math.nan, 0.4, -1, 9])
    assert values.histogram([0, 0.1, 0.2, 0.3, 0.4])[1] == [0, 0, 0, 2]


def test_statistics_of_arrays_and_of_nan(sc):
    stats = sc.parallelize([np.array([1.0, 8]), np.array([3.0, 2]), np.array([2.0, 2])]).stats()
    assert [*stats.mean(), *stats.max(), *stats.min()] == [2, 4, 3, 8, 1, 2]
    assert math.isnan(sc.parallelize([1, math.nan, 2], 2).stats().max())


def test_an_approximate_action_answers_when_its_time_is_up(make_context):
    sc = make_context()
    sc.range(2).count()
    slow = sc.range(60, numSlices=6).map(lambda n: time.sleep(600 * (n >= 40)) or 1)
    estimate = slow.sumApprox(1500)
    assert (estimate, estimate.confidence) == (60, 0.95)
    assert sc.range(4).count() == 4


@pytest.mark.parametrize("distinct", [0, 700, 200_000])
def test_approximate_distinct_counts(sc, distinct):
    counted = sc.range(2 * distinct).map(lambda n: n // 2).countApproxDistinct()
    assert counted == pytest.approx(distinct, rel=0.08)


def test_pipe_reports_a_command_that_fails(sc):
    lines = sc.range(100_000, numSlices=1)
    assert lines.pipe("grep x").collect() == []
    assert lines.pipe("head -1").collect() == ["0"]
    assert lines.pipe("cat").first() == "0"
    with pytest.raises(JobFailedError, match="exit status 1"):
        lines.pipe("grep x", checkCode=True).collect()
    with pytest.raises(JobFailedError, match="SIGKILL"):
        lines.pipe("sh -c 'kill -9 $$'").collect()


def test_what_needs_a_jvm_names_an_alternative(sc):
    with pytest.raises(UnsupportedError, match=r"RDD\.saveAsSequenceFile .*saveAsPickleFile"):
        sc.range(1).saveAsSequenceFile("out")


def test_an_rdd_of_a_stopped_context_says_so(make_context):
    old = make_context().range(3)
    new = make_context().range(3)
    for action in (old.count, lambda: new.union(old)):
        with pytest.raises(UsageError, match="stopped"):
            action()
