"""Real jobs that each have one fault, and their mended twins, which must have none."""

import time

import pytest

from lineal.ui.diagnoses import diagnose, merged
from lineal.ui.graphs import job_graph
from tests.observing import delete, stored, worker_pids
from tests.ui.looking import model_of


def found(sc, kind):
    model = model_of(sc)
    return [(x.finding, model.code[x.site]) for x in merged(diagnose(model)) if x.kind == kind]


def test_skew(watched):
    numbers = (sc := watched()).range(60_000, numSlices=4)
    numbers.map(lambda n: (n, f"page number {n}")).groupByKey(4).count()
    numbers.filter(lambda n: n < 99).map(lambda n: (0, n)).groupByKey(4).count()
    assert not found(sc, "skew")
    lopsided = numbers.map(lambda n: (n if n < 99 else 3, f"page number {n}")).groupByKey(4)
    lopsided.count()
    [(finding, line)] = found(sc, "skew")
    assert "Partition 3 of 4 has 99% of" in finding
    assert line.startswith("lopsided = ")


def test_a_spill(watched):
    sc = watched({"spark.shuffle.spill.numElementsForceSpillThreshold": 25})
    sc.range(10).keyBy(str).groupByKey().count()
    assert not found(sc, "spill")
    large = sc.range(2000).keyBy(lambda n: n % 5).groupByKey()
    large.count()
    [(finding, line)] = found(sc, "spill")
    assert " spilled " in finding
    assert line.startswith("large = ")


@pytest.mark.parametrize(("uses", "cached", "count"), [(3, False, 1), (2, False, 0), (3, True, 0)])
def test_recomputation_names_the_last_rdd_that_was_shared(watched, uses, cached, count):
    slow = (sc := watched()).range(2).map(lambda n: time.sleep(0.03) or n)
    shared = slow.map(str)
    if cached:
        shared.cache()
    for _ in range(uses):
        shared.map(len).sum()
    said = [("computed 3 times" in finding, line) for finding, line in found(sc, "recomputed")]
    assert said == [(True, "shared = slow.map(str)")] * count


def test_fewer_partitions_than_cores(watched):
    worker_pids(sc := watched())  # a core counts once its worker has started
    sc.range(2, numSlices=2).foreach(lambda _: time.sleep(0.5))
    assert not found(sc, "parallelism")
    single = sc.range(1, numSlices=1)
    single.foreach(lambda _: time.sleep(0.5))
    [(finding, line)] = found(sc, "parallelism")
    assert "1 partition for 2 cores" in finding
    assert line.startswith("single = ")


def test_a_lost_output_shows_as_a_retried_stage_and_not_as_recomputation(watched):
    sums = (sc := watched()).range(40, numSlices=4).keyBy(lambda n: n % 2).reduceByKey(max, 1)
    sums.count()
    delete(stored(sc, "shuffle")[0][1])
    sums.count()
    model = model_of(sc)
    result, again, skipped = job_graph(model, model.jobs[1]).nodes
    assert (result.style, skipped.style) == ("succeeded retried", "skipped")
    assert again.lines[0].startswith("1/1 task")
    assert "Its input was lost" in model.stages[2].errors[0].text
    assert not diagnose(model)
