"""Each operator on many times its budget: the right answer, in bounded real memory."""

import os
from operator import add

import pytest

from tests.observing import Watcher

BUDGET = 32 << 20
RECORDS = 640_000  # of about 550 bytes as objects: ten times the budget


def memory(field):
    with open("/proc/self/status") as status:
        [line] = [line for line in status if line.startswith(field)]
    return int(line.split()[1]) << 10


def pairs(sc, key=lambda n: n * 7919 % RECORDS, records=RECORDS):
    return sc.range(records, numSlices=2).map(lambda n: (key(n), str(n).ljust(400)))


def uneven(sc):
    sized = lambda n: str(n).ljust(1 << 20 if 300_000 <= n < 301_000 else 1)  # noqa: E731
    return sc.range(400_000, numSlices=1).map(lambda n: (n, sized(n)))


def own(key):
    """A partition function of the user's, whose shuffles are never sliced."""
    return key


def twice(group):
    return len(group), sum(1 for _ in group), sum(1 for _ in group)


def ascending(records):
    previous, count = -1, 0
    for key, _ in records:
        count += key > previous
        previous = key
    return [count]


def hot(sc):
    return pairs(sc, lambda n: 1), sc.parallelize([(1, "a"), (1, "b"), (2, "c")])


CASES = {
    "reduceByKey": (lambda sc: pairs(sc).reduceByKey(max, 1).count(), RECORDS),
    "reduceByKey unsliced": (lambda sc: pairs(sc).reduceByKey(max, 1, own).count(), RECORDS),
    "growing combiners": (
        lambda sc: pairs(sc, lambda n: n % 20_000).reduceByKey(add, 1, own).values().map(len).sum(),
        RECORDS * 400,
    ),
    "groupByKey": (lambda sc: pairs(sc, lambda n: n // 4).groupByKey(1, own).count(), RECORDS // 4),
    "one huge key": (
        lambda sc: (
            sc.range(5_000_000).keyBy(lambda _: 0).groupByKey().values().map(twice).collect()
        ),
        [(5_000_000,) * 3],
    ),
    "join": (lambda sc: pairs(sc).join(pairs(sc), 1).count(), RECORDS),
    "join in place": (lambda sc: (p := pairs(sc).partitionBy(1)).join(p).count(), RECORDS),
    "hot key on the left": (lambda sc: hot(sc)[0].join(hot(sc)[1], 1).count(), 2 * RECORDS),
    "hot key on the right": (lambda sc: hot(sc)[1].join(hot(sc)[0], 1).count(), 2 * RECORDS),
    "sortByKey": (
        lambda sc: pairs(sc).sortByKey().coalesce(1).mapPartitions(ascending).sum(),
        RECORDS,
    ),
    "one sort": (lambda sc: pairs(sc).sortByKey(True, 1).mapPartitions(ascending).sum(), RECORDS),
    "distinct": (lambda sc: pairs(sc).values().distinct(1).count(), RECORDS),
    "cartesian": (lambda sc: sc.range(2, numSlices=1).cartesian(pairs(sc)).count(), 2 * RECORDS),
    "cache": (lambda sc: (c := pairs(sc).coalesce(1).cache()).count() + c.count(), 2 * RECORDS),
    "coalesced reducers": (
        lambda sc: sc.range(500, numSlices=500).distinct().coalesce(1).count(),
        500,
    ),
    "uneven groups": (lambda sc: uneven(sc).groupByKey(1, own).count(), 400_000),
    "uneven sort": (lambda sc: uneven(sc).sortByKey(False).count(), 400_000),
    "uneven distinct": (lambda sc: uneven(sc).values().distinct().count(), 400_000),
    "cyclic garbage": (
        lambda sc: sc.range(3000).map(lambda _: (c := [os.urandom(100_000)]).append(c)).count(),
        3000,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_memory_stays_within_the_budget(make_context, case):
    # Huge records can add tens of megabytes between two measurements, which 32 MB cannot hide.
    budget = 4 * BUDGET if case.startswith("uneven") else BUDGET
    sc = make_context("local", {"spark.python.worker.memory": f"{budget}b"})
    job, expected = CASES[case]
    idle = sc.range(1).map(lambda _: memory("VmRSS")).first()
    assert job(sc) == expected
    assert sc.range(1).map(lambda _: memory("VmHWM")).first() - idle < 1.5 * budget + (16 << 20)


def test_a_shuffle_spills_only_when_it_must_and_gives_the_same_answer(make_context):
    def run(budget):
        watcher = Watcher(sc := make_context(conf={"spark.python.worker.memory": budget}))
        groups = pairs(sc, lambda n: n % 50_000).groupByKey(1, own)
        return groups.mapValues(lambda g: hash(tuple(g))).collectAsMap(), watcher.spilled

    (tight, spilled), (roomy, none) = run(f"{BUDGET}b"), run("2g")
    assert tight == roomy
    assert spilled > 5 * BUDGET
    assert none == 0
