import datetime as dt
import random
import threading
from collections.abc import Iterator
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from lineal import TaskContext
from lineal.errors import SerializationError
from lineal.sql import Row, Window
from lineal.sql import functions as F
from lineal.sql.errors import (
    AnalysisException,
    PySparkTypeError,
    PythonException,
    UnsupportedOperationException,
)
from lineal.types import datatypes as t


def values(frame):
    return [row[0] for row in frame.collect()]


def returning(spark, value, kind):
    return spark.range(1).select(F.udf(lambda: value, kind)()).first()[0]


def test_every_form_of_decorator_gives_the_declared_type(spark):
    forms = F.udf, F.udf(), F.udf("int"), F.udf(t.LongType()), F.udf(returnType="double")
    frame = spark.range(1).select([form(lambda n: n + 1)("id") for form in forms])
    assert [kind for _, kind in frame.dtypes] == ["string", "string", "int", "bigint", "double"]
    assert tuple(frame.first()) == ("1", "1", 1, 1, 1.0)
    with pytest.raises(PySparkTypeError):
        F.udf(len, t.IntegerType)


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        (True, "string", "true"),
        ([1, "a"], "string", "[1, 'a']"),
        (2.0, "int", 2),
        ("1", "int", 1),
        (1, "boolean", True),
        (np.bool_(True), "boolean", True),
        (Decimal("1.5"), "double", 1.5),
        (1.005, "decimal(5,2)", Decimal("1.01")),
        (dt.datetime(2020, 1, 1, 5), "date", dt.date(2020, 1, 1)),
        (np.datetime64("2020-01-01", "ns"), "timestamp", dt.datetime(2020, 1, 1)),
        (np.array([1, 2]), "array<int>", [1, 2]),
        ({3}, "array<string>", ["3"]),
        ({"a": 1, "c": 2}, "a int, b int", Row(a=1, b=None)),
        (Row(b=1, a=2), "a int, b int", Row(a=1, b=2)),
        ({"k": None}, "map<string,date>", {"k": None}),
    ],
)
def test_a_result_of_another_type_is_converted(spark, value, kind, expected):
    assert returning(spark, value, kind) == expected


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (1.5, "int"),
        (float("nan"), "int"),
        (2**40, "int"),
        (True, "int"),
        (2, "boolean"),
        (1000, "decimal(3,1)"),
        ("ab", "array<string>"),
        ((1,), "a int, b int"),
        ([None], t.ArrayType(t.LongType(), False)),
        ((None,), "struct<a: int not null>"),
    ],
)
def test_a_result_is_never_silently_lost(spark, value, kind):
    with pytest.raises(PythonException, match="is declared to return"):
        returning(spark, value, kind)


def test_arguments_arrive_as_collect_gives_them(spark):
    frame = spark.sql(
        "SELECT 1.5, x'01', date'2020-01-02', timestamp'2020-01-02 03:04:05', interval 1 day,"
        " array(1, null), map('a', array(1)), named_struct('a', 1), null, cast(null AS int)"
    ).toDF(*"abcdefghij")
    shown = frame.select(F.udf(lambda *row: repr(row))(*frame.columns))
    assert shown.first()[0] == repr(tuple(frame.first()))


def test_two_functions_of_one_name_are_two_functions(spark):
    columns = [F.udf(lambda n, k=k: n + k, "long")("id") for k in range(3)]
    assert tuple(spark.range(1).select(columns).first()) == (0, 1, 2)
    assert tuple(spark.range(1).select([F.sum(each) for each in columns]).first()) == (0, 1, 2)


def test_a_udf_can_be_a_key(spark):
    parity = F.udf(lambda n: n % 2, "long")
    counts = spark.range(5000).groupBy(parity("id")).count()
    assert sorted(map(tuple, counts.collect())) == [(0, 2500), (1, 2500)]
    ids = spark.range(3)
    joined = ids.join(ids.toDF("other"), parity("id") == F.col("other"))
    assert sorted(map(tuple, joined.collect())) == [(0, 0), (1, 1), (2, 0)]


def test_an_earlier_filter_guards_a_udf(spark):
    frame = spark.createDataFrame([("a",), (None,)] * 5000, "s string")
    known = frame.where("s IS NOT NULL").where(F.udf(lambda s: s.islower(), "boolean")("s"))
    assert known.count() == 5000


def test_a_udf_may_have_the_name_of_a_function_that_the_optimizer_knows(spark):
    spark.udf.register("struct", lambda n: (n + 1,), "a long")
    assert values(spark.range(1).selectExpr("struct(id).a")) == [1]


def test_keyword_arguments(spark):
    less = spark.udf.register("less", lambda a, b: a - b, "long")
    frame = spark.range(5, 6).select(less(b=F.lit(1), a="id"), less(a=F.lit(1), b="id"))
    assert frame.collect() == [(4, -4)]
    assert frame.columns[0] == "less(b => 1, a => id)"
    assert values(spark.sql("SELECT less(b => 1, a => 3)")) == [2]
    for call in "less(a => 1, 2)", "less(a => 1, a => 2)", "abs(col => 1)":
        with pytest.raises(AnalysisException):
            spark.sql(f"SELECT {call}")


def test_a_registered_udf_keeps_its_type(spark):
    spark.udf.register("Twice", F.pandas_udf(lambda s: s * 2, "long"))
    assert values(spark.range(2).select(F.call_udf("twice", "id"))) == [0, 2]
    with pytest.raises(PySparkTypeError):
        spark.udf.register("again", F.udf(len), "int")


def test_a_nondeterministic_udf_runs_once_for_each_use(spark):
    draw = F.udf(lambda: random.random(), "double").asNondeterministic()
    frame = spark.range(3000).select(draw().alias("a"), draw().alias("b"))
    rows = frame.withColumn("c", F.col("a")).where("a < 0.5").collect()
    assert len({row.a for row in rows}) == len(rows)
    assert all(row.b != row.a == row.c < 0.5 for row in rows)


def test_a_closure_is_frozen_at_the_first_call(spark):
    box = [1]
    read = F.udf(lambda: box[0], "int")
    box[0] = 2
    first = read()
    box[0] = 3
    assert tuple(spark.range(1).select(first, read()).first()) == (2, 2)


def test_what_cannot_be_sent_is_named(spark):
    lock = threading.Lock()
    with pytest.raises(SerializationError, match="`lock`"):
        F.udf(lambda: lock.locked())()


def test_broadcasts_accumulators_and_the_task_context(spark, sc):
    seen = sc.accumulator(0)

    def make():
        names = sc.broadcast("abcd")
        return F.udf(lambda n: seen.add(1) or f"{names.value[n]}{TaskContext.get().partitionId()}")

    frame = spark.range(4, numPartitions=2).select(make()("id"))
    assert seen.value == 0
    assert values(frame) == ["a0", "b0", "c1", "d1"]
    assert seen.value == 4


def test_an_exception_shows_the_line_that_raised(spark):
    def inverse(n):
        return 1 / n

    with pytest.raises(PythonException, match=r"(?s)return 1 / n.*ZeroDivisionError") as caught:
        spark.range(2).select(F.udf(inverse)("id")).collect()
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    with pytest.raises(PythonException, match="StopIteration"):
        spark.range(2).select(F.udf(lambda n: next(iter(())))("id")).collect()


def test_pandas_udfs_take_and_give_structs(spark):
    @F.pandas_udf("b string, a long")
    def swap(pair: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({"a": pair.x + 1, "b": pair.y})

    frame = spark.createDataFrame([((1, "p"),), (None,)], "s struct<x: long, y: string>")
    assert values(frame.select(swap("s"))) == [Row(b="p", a=2), Row(b=None, a=None)]


def test_pandas_udfs_see_the_clocks_of_the_session(spark):
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    frame = spark.sql("SELECT timestamp'2020-01-01 05:00:00' AS at")
    hour, same = F.pandas_udf(lambda s: s.dt.hour, "int"), F.pandas_udf(lambda s: s, "timestamp")
    in_arrow = F.arrow_udf(lambda a: pc.hour(a), "int")
    assert frame.select(hour("at"), in_arrow("at"), same("at") == frame.at).first() == (5, 5, True)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda s: s[:0], "RESULT_ROWS_MISMATCH"),
        (lambda s: 1, "UDF_RETURN_TYPE"),
        (lambda s: s + 0.5, "0.5 is no"),
    ],
)
def test_a_pandas_udf_must_return_a_fitting_column(spark, function, message):
    with pytest.raises(PythonException, match=message):
        spark.range(1).select(F.pandas_udf(function, "long")("id")).collect()


def test_an_iterator_udf_runs_once_for_a_partition_and_to_its_end(spark, sc):
    ends = sc.accumulator(0)

    @F.pandas_udf("long")
    def running(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        total = 0
        for batch in batches:
            sums = batch.cumsum() + total
            total = sums.iloc[-1]
            yield sums[:10]
            yield sums[10:]
        ends.add(1)

    rows = spark.range(30_000, numPartitions=1).select(running("id"), running("id")).collect()
    assert rows == [(n * (n + 1) // 2,) * 2 for n in range(30_000)]
    assert ends.value == 2


def test_an_iterator_udf_that_reads_ahead_is_refused(spark):
    @F.arrow_udf("long")
    def hoarding(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        yield from list(batches)

    with pytest.raises(UnsupportedOperationException, match="reads ahead"):
        spark.range(30_000).select(hoarding("id")).collect()


@F.pandas_udf("string")
def listed(numbers: pd.Series) -> str:
    return "".join(map(str, sorted(numbers)))


def test_an_aggregate_udf_works_beside_others(spark):
    groups = spark.range(5).groupBy((F.col("id") % 2).alias("odd"))
    assert sorted(groups.agg(listed("id"), F.sum("id")).collect()) == [(0, "024", 6), (1, "13", 4)]
    assert values(spark.range(0).agg(listed("id"))) == [""]


def test_an_aggregate_udf_works_over_windows(spark, sc):
    half = Window.partitionBy(F.col("id") < 2)
    frames = half, half.orderBy("id"), half.orderBy("id").rowsBetween(1, 1)
    frame = spark.range(4).select("id", *[listed("id").over(each) for each in frames])
    assert sorted(frame.collect()) == [
        (0, "01", "0", "1"),
        (1, "01", "01", ""),
        (2, "23", "2", "3"),
        (3, "23", "23", ""),
    ]
    calls = sc.accumulator(0)
    size = F.pandas_udf(lambda s: calls.add(1) or len(s), "long", F.PandasUDFType.GROUPED_AGG)
    sizes = spark.range(9000).select(size("id").over(Window.partitionBy(F.col("id") % 3)))
    assert set(values(sizes)) == {3000}
    assert calls.value == 3
