import datetime as dt
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pytest

from lineal import extras
from lineal.errors import UnsupportedError
from lineal.sql import functions as F
from lineal.sql.errors import IllegalArgumentException, PySparkValueError, PythonException

NAN = float("nan")


def test_to_pandas_has_the_dtypes_of_pyspark(spark):
    frame = spark.sql(
        "SELECT 1y a, 1 b, 1.5f c, true d, 1.5 e, date'2020-01-01' f, timestamp'2020-01-01' g,"
        " interval 1 day h, map('k', 1) i, named_struct('x', 1) j, array(1) k"
    )
    rest = ["object", "object", "datetime64[us]", "timedelta64[us]", "object", "object", "object"]
    for each in frame, frame.limit(0):
        assert list(map(str, each.toPandas().dtypes)) == ["int8", "int32", "float32", "bool", *rest]
    nulls = frame.union(frame.select([F.lit(None)] * 11)).toPandas()
    assert list(map(str, nulls.dtypes)) == ["float64", "float64", "float32", "object", *rest]
    assert (nulls.i[0], nulls.j[0], list(nulls.k[0])) == ({"k": 1}, {"x": 1}, [1])


def test_to_pandas_keeps_repeated_names_and_can_be_altered(spark):
    frame = spark.range(2).select("id", "id").toPandas()
    frame.iloc[0, 0] = 7
    assert (list(frame), frame.values.tolist()) == (["id", "id"], [[7, 0], [1, 1]])
    assert spark.range(2).select().toPandas().shape == (2, 0)


def test_times_go_to_pandas_and_back_on_the_clocks_of_the_session(spark):
    spark.conf.set("spark.sql.session.timeZone", "Europe/Oslo")
    clocks = [dt.datetime(2020, 7, 1, 12), dt.datetime(2020, 10, 25, 2, 30), None]
    frame = spark.createDataFrame(pd.DataFrame({"at": clocks}))
    assert frame.toArrow()["at"].to_pylist() == [
        dt.datetime(2020, 7, 1, 10, tzinfo=dt.UTC),
        dt.datetime(2020, 10, 25, 1, 30, tzinfo=dt.UTC),
        None,
    ]
    assert frame.toPandas()["at"].tolist() == [*clocks[:2], pd.NaT]
    assert frame.select(F.struct("at").alias("s")).toPandas().s[0] == {"at": clocks[0]}


def test_to_arrow_says_what_can_be_null(spark):
    schema = spark.range(1).select("id", F.array("id").alias("ids")).toArrow().schema
    assert not schema.field("id").nullable
    assert str(schema.field("ids").type) == "list<element: int64 not null>"


def test_a_missing_pandas_gives_the_install_command(spark, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None if name == "pandas" else name)
    extras.require_extra.cache_clear()
    with pytest.raises(UnsupportedError, match=r"pip install '.\[pandas\]'"):
        spark.range(1).toPandas()


def test_a_partition_is_mapped_in_batches_of_the_set_size(spark):
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 4)

    def sizes(batches):
        yield pa.record_batch({"any name": [[each.num_rows for each in batches]]})

    mapped = spark.range(18, numPartitions=2).mapInArrow(sizes, "sizes array<int>")
    assert mapped.collect() == [([4, 4, 1],)] * 2


def test_mapped_columns_go_by_name_unless_they_have_none(spark):
    def mapped(**options):
        frame = pd.DataFrame([[1, 2]], **options)
        return spark.range(1, numPartitions=1).mapInPandas(lambda _: [frame], "a int, b int")

    assert mapped(columns=["b", "a"]).collect() == [(2, 1)]
    assert mapped().collect() == [(1, 2)]
    assert mapped().where("a = 1").select("b").collect() == [(2,)]
    with pytest.raises(PythonException, match="RESULT_COLUMN_NAMES_MISMATCH"):
        mapped(columns=["a", "c"]).collect()
    with pytest.raises(PythonException, match="must return an iterator"):
        spark.range(1).mapInPandas(lambda _: pd.DataFrame(), "a int").collect()


@pytest.mark.parametrize("adaptive", [True, False])
def test_groups_that_span_batches_arrive_whole(spark, adaptive):
    spark.conf.set("spark.sql.adaptive.enabled", adaptive)
    spark.conf.set("spark.sql.shuffle.partitions", 3)
    groups = spark.range(400_000).groupBy(F.col("id") % 5)

    def whole(key, rows):
        return pd.DataFrame([(*key, len(rows), rows.index[-1])])

    def in_parts(key: tuple, parts: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        count = sum(map(len, parts))
        yield pa.record_batch({"last": [count - 1], "key": [key[0].as_py()], "rows": [count]})

    schema, expected = "key int, rows int, last int", [(n, 80_000, 79_999) for n in range(5)]
    assert sorted(groups.applyInPandas(whole, schema).collect()) == expected
    assert sorted(groups.applyInArrow(in_parts, schema).collect()) == expected


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("double", [None, -NAN, NAN, 0.0, -0.0, 1.0, float("inf")]),
        ("string", [None, "", "é", "z", "Z", "\U0001f600", "\uffff"]),
        ("array<int>", [None, [], [None], [1], [1, None], [1, 0]]),
        ("struct<a: int, b: boolean>", [None, (None, None), (None, True), (0, None), (0, False)]),
        ("date", [None, dt.date(1, 1, 1), dt.date(2020, 1, 1)]),
    ],
)
def test_cogroups_have_the_keys_that_sql_finds_equal(spark, kind, keys):
    left = spark.createDataFrame([(each,) for each in keys * 2], f"k {kind}")
    right = spark.createDataFrame([(each,) for each in keys[::2]], f"k {kind}")
    pairs = left.groupBy("k").cogroup(right.groupBy("k"))
    sizes = pairs.applyInArrow(
        lambda a, b: pa.table({"a": [len(a)], "b": [len(b)]}), "a int, b int"
    )
    both = left.selectExpr("k", "1 a", "0 b").union(right.selectExpr("k", "0", "1"))
    assert sorted(sizes.collect()) == sorted(both.groupBy("k").sum("a", "b").drop("k").collect())


def test_a_frame_can_be_cogrouped_with_itself(spark):
    ids = spark.range(200_000)
    pairs = ids.groupBy(ids.id % 3).cogroup(ids.groupBy((ids.id % 4).cast("int")))
    sizes = pairs.applyInPandas(
        lambda k, a, b: pd.DataFrame([(*k, len(a), len(b))]), "k int, a int, b int"
    )
    assert sorted(sizes.collect()) == [
        (n, len(range(n, 200_000, 3)) * (n < 3), 50_000) for n in range(4)
    ]
    with pytest.raises(IllegalArgumentException):
        ids.groupBy("id").cogroup(ids.groupBy()).applyInPandas(lambda a, b: a, "id long")


def test_a_null_in_one_group_leaves_the_dtypes_of_another(spark):
    frame = spark.createDataFrame([(1, 2**60 + 1), (2, None)], "k int, n long")
    assert (
        sorted(frame.groupBy("k").applyInPandas(lambda x: x, frame.schema).collect())
        == frame.collect()
    )


def test_a_group_keeps_the_order_of_its_rows_and_can_be_altered(spark):
    def ranked(rows):
        rows.loc[0, "id"] = -1
        return pd.DataFrame({"ok": [rows.id.is_monotonic_increasing]})

    frame = spark.range(20_000).groupBy(F.col("id") % 7).applyInPandas(ranked, "ok boolean")
    assert frame.collect() == [(True,)] * 7


def test_no_rows_make_no_groups(spark):
    for keys in (), ("id",):
        assert not spark.range(0).groupBy(*keys).applyInPandas(lambda x: 1 / 0, "id long").collect()
    with pytest.raises(PySparkValueError):
        spark.range(1).groupBy().applyInPandas(lambda: 0, "id long")
