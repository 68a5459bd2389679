"""Queries recover, spill and cancel as any job does."""

import os
import signal
import threading

import pytest

from lineal.errors import JobCancelledError
from lineal.scheduler.commands import Status, TaskNotice
from lineal.sql import SparkSession
from lineal.sql.errors import ArithmeticException, PythonException, QueryExecutionException
from tests.observing import Scratch, Watcher, delete, eventually, flip, stored, worker_pids

pytestmark = pytest.mark.on_both_executors

QUERY = """SELECT count(*), sum(n), sum(total) FROM (
    SELECT a.id % 100000, count(*) n, sum(b.id) total
    FROM range(3000000) a JOIN range(3000000) b ON a.id = 2999999 - b.id GROUP BY 1)"""
ANSWER = (100_000, 3_000_000, 3_000_000 * 2_999_999 // 2)
FIXED = {"spark.sql.adaptive.enabled": "false", "spark.sql.shuffle.partitions": "4"}
ENDLESS = "SELECT sum(id % 7) FROM range(1000000000000000)"


@pytest.mark.parametrize("conf", [{}, FIXED], ids=["adaptive", "exchanges"])
def test_killed_workers_change_no_answer(make_context, conf):
    sc = make_context(conf=conf)
    spark, failed, launches = SparkSession(sc), [], []
    assert spark.sql(QUERY).first() == ANSWER

    def kill_some(notice):
        if isinstance(notice, TaskNotice) and notice.status is Status.FAILED:
            failed.append(notice)
        elif isinstance(notice, TaskNotice) and notice.status is Status.RUNNING:
            launches.append(notice)
            if len(launches) in (1, 5, 9):
                threading.Timer(0.01, kill, [sc._engine.pool.pids()]).start()

    def kill(pids):
        for pid in pids:
            os.kill(pid, signal.SIGKILL)

    sc._engine.loop.listeners.append(kill_some)
    assert spark.sql(QUERY).first() == ANSWER and failed


@pytest.mark.parametrize("damage", [delete, flip])
def test_a_damaged_exchange_is_computed_again(make_context, damage):
    sc = make_context(conf=FIXED)
    rows = SparkSession(sc).range(1000).selectExpr("id % 10 AS k").groupBy("k").count().rdd
    expected, watcher = sorted(rows.collect()), Watcher(sc)
    damage(stored(sc, "shuffle")[0][1])
    assert sorted(rows.collect()) == expected == [(k, 100) for k in range(10)]
    assert watcher.partitions("rdd") == [1]


@pytest.mark.parametrize(
    "conf", [{}, FIXED | {"spark.sql.shuffle.partitions": "1"}], ids=["adaptive", "exchanges"]
)
def test_what_does_not_fit_in_memory_spills(make_context, conf):
    sc = make_context(conf=conf | {"spark.python.worker.memory": "160m"})
    texts = "SELECT concat(id * 7919 % 3000000, repeat('x', 90)) t FROM range(3000000)"
    frame, watcher = (
        SparkSession(sc).sql(f"SELECT count(*) FROM (SELECT DISTINCT t FROM ({texts}))"),
        Watcher(sc),
    )
    assert frame.first()[0] == 3_000_000 and watcher.spilled


def test_a_query_can_be_cancelled_and_the_next_one_runs(make_context):
    sc = make_context()
    spark = SparkSession(sc)
    assert spark.sql("SELECT sum(id) FROM range(1000000)").first()[0]
    workers, watcher = worker_pids(sc), Watcher(sc)
    threading.Thread(
        target=lambda: (
            eventually(lambda: len(watcher.started) == 2),
            threading.Timer(0.3, sc.cancelAllJobs).start(),
        )
    ).start()
    with pytest.raises(JobCancelledError):
        spark.sql(ENDLESS).collect()
    assert spark.range(5).count() == 5 and worker_pids(sc) == workers


def test_an_error_arrives_as_itself_and_the_next_query_runs(spark):
    with pytest.raises(ArithmeticException, match="DIVIDE_BY_ZERO") as raised:
        spark.sql("SELECT sum(1 / (id - 5000)) FROM range(10000)").collect()
    assert "DuckDB" not in str(raised.value) and raised.value.getCondition() == "DIVIDE_BY_ZERO"
    rows = spark.sparkContext.range(10).map(lambda n: (1 // (n - 5),))
    with pytest.raises(PythonException, match=r"1 // \(n - 5\)") as raised:
        spark.createDataFrame(rows, "n long").where("n > 0").count()
    assert isinstance(raised.value.__cause__, ZeroDivisionError) and spark.range(5).count() == 5


def test_rdds_and_queries_alternate_within_one_task(spark):
    frame = spark.range(0, 200_000, 1, 2)
    for _ in range(5):
        frame = spark.createDataFrame(
            frame.selectExpr("id + 1").rdd.map(lambda row: (row[0] + 1,)), "id long"
        )
    assert frame.selectExpr("min(id)", "count(*)").first() == (10, 200_000)
    assert frame.where("id > 20").take(1) == [(21,)]


def test_a_large_result_is_whole_and_bounded_and_leaves_no_file(make_context):
    sc = make_context(conf={"spark.driver.maxResultSize": "20m"})
    numbers = SparkSession(sc).range(0, 10**6, 1, 3).selectExpr("struct(id AS n) AS s")
    assert numbers.toArrow()["s"].combine_chunks().field("n").to_pylist() == list(range(10**6))
    for partitions in 1, 4:
        with pytest.raises(QueryExecutionException, match="maxResultSize"):
            SparkSession(sc).range(0, 4 * 10**6, 1, partitions).collect()
    assert not Scratch(sc).glob("result-*")
