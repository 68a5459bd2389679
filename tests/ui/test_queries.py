"""Each operator's rows against what the query must give. No figure is better than a wrong one."""

import pytest

from lineal import SparkConf, SparkContext
from lineal.sql import SparkSession
from lineal.ui import records as r
from lineal.ui.graphs import time_text
from lineal.ui.queries import Figures, Query
from tests.ui.looking import model_of


@pytest.fixture(scope="module")
def context():
    if other := SparkContext._active_spark_context:
        other.stop()
    with SparkContext("local[2]", conf=SparkConf().set("spark.ui.port", 0)) as sc:
        assert sc.uiWebUrl
        yield sc


@pytest.fixture
def spark(context):
    session = SparkSession(context)
    session.conf.set("spark.sql.shuffle.partitions", 3)
    for name, ids in {"big": range(100), "small": range(90, 120)}.items():
        rows = [(n, n % 5) for n in ids]
        session.createDataFrame(rows, "id long, k long").createOrReplaceTempView(name)
    yield session
    SparkSession._active = None


def measured(frame):
    """Each operator's name and figures, from the result down."""
    frame.collect()
    query = list(model_of(frame.sparkSession.sparkContext).queries.values())[-1]
    return [(each.name, found) for each, found in zip(query.operators, query.figures())]


def rows_of(figures, name):
    return [found.rows for each, found in figures if name in each]


@pytest.mark.parametrize("adaptive", [True, False])
@pytest.mark.parametrize(("left", "right"), [("big", "small"), ("small", "big")])
@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"])
def test_the_sides_of_a_join_are_never_confused(spark, kind, left, right, adaptive):
    spark.conf.set("spark.sql.adaptive.enabled", adaptive)
    sides = [f"(SELECT * FROM {name} WHERE id % 2 = 0) {name}" for name in (left, right)]
    frame = spark.sql(f"SELECT * FROM {sides[0]} {kind} JOIN {sides[1]} USING (id)")
    figures, sizes = measured(frame), [{"big": 100, "small": 30}[x] for x in (left, right)]
    assert rows_of(figures, "Join")[0] in (frame.count(), None)
    assert rows_of(figures, "Scan") == sizes
    halves = [size // 2 for size in sizes]
    assert all(x in (half, None) for x, half in zip(rows_of(figures, "Filter"), halves))
    assert kind != "INNER" or rows_of(figures, "Filter") == halves
    assert figures[0][1].rows == frame.count()
    assert all(found.time is not None and found.time >= 0 for _, found in figures)


def test_rows_through_exchanges_and_a_sort_that_samples(spark):
    spark.conf.set("spark.sql.adaptive.enabled", False)
    frame = spark.table("big").where("id < 50").repartition(2).groupBy("k").count().sort("k")
    figures = measured(frame)
    assert rows_of(figures, "Aggregate") == [5, 10]
    assert rows_of(figures, "Exchange") == [5, 10, 50]
    stages = model_of(spark.sparkContext).stages.values()
    assert list(stages)[-2].totals["read_records"] == 5


def test_parquet_and_python_operators(spark, tmp_path):
    spark.table("big").write.parquet(str(tmp_path / "big"))
    frame = spark.read.parquet(str(tmp_path / "big")).where("k = 1")
    figures = measured(frame.mapInArrow(lambda batches: (b[:1] for b in batches), frame.schema))
    (_, mapped), *_, (_, kept), (_, scan) = figures
    assert (kept.rows, scan.rows) == (20, None)  # the kernel filters as it reads
    assert len(scan.group) > 1
    assert (mapped.group, 0 < mapped.rows < 20) == ((0,), True)


def test_operators_that_cannot_be_told_apart_show_the_time_of_all(spark):
    figures = measured(spark.sql("SELECT id + 1 FROM big UNION ALL SELECT max(k) FROM small"))
    [aggregate] = [found for name, found in figures if "Aggregate" in name]
    assert (figures[0][1].rows, aggregate.rows) == (101, None)
    assert 0 in aggregate.group
    assert "fused with" in time_text(0, figures[0][1])


def test_a_partition_counts_once_and_a_partial_figure_not_at_all():
    query = Query(r.Query(0, 0, "", [r.Operator("Filter", "", [1]), r.Operator("Scan", "", [])]))
    detailed = r.Reading(0, 0, 0, [(0, 5), (1, 9)], [([0], 1), ([1], 2), ([0, 1], 3)])
    query.add(detailed)
    query.add(detailed)
    assert query.figures() == [Figures(5, 1, (0,)), Figures(9, 2, (1,))]
    query.add(r.Reading(0, 0, 1, [(0, 7)], [([0, 1], 4)]))
    assert query.figures() == [Figures(12, 7, (0, 1)), Figures(None, 7, (0, 1))]


def test_a_very_deep_query_is_measured_as_a_whole(spark):
    frame = spark.table("big")
    for rows in range(99, 29, -1):
        frame = frame.sort("id" if rows % 2 else "k").limit(rows)
    figures = measured(frame)
    assert figures[0][1].rows == 30
    assert all(found.time is not None for _, found in figures)


def test_a_window_a_sort_and_a_limit_each_have_their_rows(spark):
    ranked = "SELECT id, sum(id) OVER (PARTITION BY k ORDER BY id) AS s FROM big WHERE id < 40"
    figures = measured(spark.sql(f"{ranked} ORDER BY s"))
    assert [rows_of(figures, name) for name in ("Sort", "Window", "Filter")] == [[40]] * 3
    figures = measured(spark.sql(f"{ranked} ORDER BY s LIMIT 3"))
    assert (figures[0][1].rows, rows_of(figures, "Window")) == (3, [40])
