"""Random pipelines give what plain lists give, for any partition count and memory budget."""

import random
from collections import Counter
from operator import add, itemgetter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineal.shuffle import slicing
from tests.observing import Watcher
from tests.rdd.pipelines import OPERATORS, groups

FORCE = "spark.shuffle.spill.numElementsForceSpillThreshold"
BUDGETS = [{}, {"spark.python.worker.memory": "64k"}, {FORCE: 1}, {FORCE: 3}, {FORCE: 25}]

pairs = st.lists(st.tuples(st.integers(-3, 40), st.integers(0, 5)), max_size=60)
counts = st.integers(1, 9)
steps = st.lists(st.tuples(st.sampled_from(sorted(OPERATORS)), st.none() | counts), max_size=5)


@pytest.mark.parametrize("sliced", [False, True])
@pytest.mark.parametrize("conf", BUDGETS, ids=str)
def test_a_pipeline_agrees_with_the_model(make_context, monkeypatch, conf, sliced):
    sc = make_context(conf=conf)
    if sliced:  # as large shuffles are, and for some maps but not others
        monkeypatch.setattr(slicing, "TABLE_RECORDS", 4)

    @settings(max_examples=100)
    @given(pairs, pairs, counts, counts, steps)
    def check(model, others, partitions, other_partitions, steps):
        rdd, other = sc.parallelize(model, partitions), sc.parallelize(others, other_partitions)
        for name, count in steps:
            on_rdd, on_list = OPERATORS[name]
            if len(expected := on_list(model, others)) < 1000:
                rdd, model = on_rdd(rdd, other, count), expected
        assert Counter(rdd.collect()) == Counter(model)

    check()


@pytest.mark.parametrize("conf", [{}, {FORCE: 20_000}], ids=str)
def test_large_shuffles_keep_the_order_of_values(make_context, conf):
    """Large enough to be sliced, to give up combining, and to have a heavy key."""
    sc, rng = make_context(conf=conf), random.Random(1)
    data = [(rng.randrange(400_000) if n % 5 else 7, n) for n in range(700_000)]
    rdd = sc.parallelize(data[:-10], 2).union(sc.parallelize(data[-10:], 1))
    expected, watcher = groups(data), Watcher(sc)
    assert rdd.groupByKey(2).mapValues(list).collectAsMap() == expected
    last = {key: values[-1] for key, values in expected.items()}
    assert Counter(rdd.reduceByKey(lambda _, b: b, 2).collect()) == Counter(last.items())
    assert sorted(rdd.keys().distinct(2).collect()) == sorted(expected)
    ones = rdd.map(lambda kv: (kv[0], 1)).reduceByKey(add, 2)
    assert Counter(ones.collect()) == Counter((key, len(vs)) for key, vs in expected.items())
    few = sc.parallelize([(7, "a"), (data[1][0], "b"), (-1, "c")], 1).partitionBy(2)
    matches = [(k, (v, w)) for k, w in few.collect() for v in expected.get(k, [])]
    assert sorted(rdd.join(few, 2).collect()) == sorted(matches)
    for ascending in (True, False):
        ordered = sorted(data, key=itemgetter(0), reverse=not ascending)
        assert rdd.sortByKey(ascending, 3).collect() == ordered
    assert watcher.spilled > (1_000_000 if conf else 0)


def test_giving_up_combining_does_not_change_a_sum_of_floats(sc):
    rng = random.Random(2)
    halves = [[(rng.randrange(300_000), rng.random()) for _ in range(400_000)] for _ in range(2)]
    sums = ([(k, fold(vs)) for k, vs in groups(half).items()] for half in halves)
    expected = {key: fold(values) for key, values in groups(add(*sums)).items()}
    rdd = sc.union([sc.parallelize(half, 1) for half in halves])
    assert rdd.reduceByKey(add).collectAsMap() == expected


@pytest.mark.parametrize("floats", [(), (0,), (1,), (0, 1)])
def test_only_integers_are_added_in_any_order(sc, floats):
    """Past 2**53 it shows whether two integers were added to each other before a float."""
    rng = random.Random(3)
    halves = [[(key, 1) for key in range(120_000)] for _ in range(2)]
    for number, half in enumerate(halves):
        values = [1, 3, 2**53, *([0.5] if number in floats else [])]
        half += [(rng.randrange(500), rng.choice(values)) for _ in range(2000)]
    sums = ([(k, fold(vs)) for k, vs in groups(half).items()] for half in halves)
    expected = {key: fold(values) for key, values in groups(add(*sums)).items()}
    rdd = sc.union([sc.parallelize(half, 1) for half in halves])
    assert rdd.reduceByKey(add).collectAsMap() == expected


def fold(values):
    total = values[0]
    for value in values[1:]:
        total += value
    return total
