"""What recorded SQL cannot reach: functions that only Python has, and empty partitions."""

import pytest

from lineal.sql import functions as F
from lineal.sql.errors import AnalysisException

STRUCTS = """
SELECT * FROM VALUES
    (named_struct('a', 1, 'b', named_struct('c', 2, 'd', 3))),
    (named_struct('a', 1, 'b', NULL)),
    (NULL) AS t(s)
"""


def values(frame, column):
    return [row[0] and row[0].asDict(True) for row in frame.select(column).collect()]


@pytest.mark.parametrize("adaptive", ["true", "false"])
def test_first_and_last_pass_over_empty_partitions_but_not_over_nulls(spark, adaptive):
    spark.conf.set("spark.sql.adaptive.enabled", adaptive)
    rows = spark.range(0, 100, 1, 4).where("id BETWEEN 30 AND 60")
    gaps = F.expr("CASE WHEN id NOT IN (30, 60) THEN id END")
    ends = [f(*x) for x in (["id"], [gaps], [gaps, True]) for f in (F.first, F.last)]
    assert tuple(rows.agg(*ends).first()) == (30, 60, None, None, 31, 59)


def test_a_null_struct_stays_null_when_a_field_is_set(spark):
    column = F.col("s").withField("b.e", F.lit(5)).withField("A", F.lit("x"))
    assert values(spark.sql(STRUCTS), column) == [
        {"A": "x", "b": {"c": 2, "d": 3, "e": 5}},
        {"A": "x", "b": None},
        None,
    ]


def test_dropping_ignores_a_missing_field_but_must_leave_one(spark):
    frame = spark.sql(STRUCTS)
    column = F.col("s").dropFields("b.c", "a", "missing")
    assert values(frame, column) == [{"b": {"d": 3}}, {"b": None}, None]
    with pytest.raises(AnalysisException, match="CANNOT_DROP_ALL_FIELDS"):
        frame.select(F.col("s").dropFields("a", "b"))


def test_a_product_skips_nulls_and_is_null_without_values(spark):
    frame = spark.sql("SELECT * FROM VALUES (1, 2), (1, NULL), (1, -3), (2, NULL) AS t(g, x)")
    assert dict(frame.groupBy("g").agg(F.product("x")).collect()) == {1: -6.0, 2: None}


def test_each_row_is_shuffled_on_its_own(spark):
    shuffled = spark.range(500).select(F.shuffle(F.lit([1, 2, 3]), 1))
    assert shuffled.distinct().count() == 6
