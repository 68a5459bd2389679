"""Where DuckDB, left to itself, would give another answer than Spark, or do what nobody asked."""

import datetime as dt
import math
import os
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lineal.io.errors import FileChangedError, MalformedInputError
from lineal.sql import functions as F
from lineal.sql.errors import QueryExecutionException, UnsupportedOperationException
from lineal.sql.kernel import parquet, running
from lineal.sql.kernel.codegen import Query
from lineal.sql.plans.types import STRING

HOSTILE = [
    "it's",
    'a"b',
    "x'); DROP TABLE t; --",
    "{0}",
    "\\",
    "a\0b",
    "$1 ? :p",
    "é\u00a0\n",
    "c0",
    "`",
]


def write(path, row_group_size=None, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, row_group_size=row_group_size)
    return str(path)


def values(frame):
    return [row[0] for row in frame.collect()]


def reads_itself(frame):
    source = frame._plan.source
    [split] = source.read(frame._plan.request, whole=True)
    with split.query() as text:
        return text is not None


def test_no_extension_is_fetched_or_loaded():
    setting = "SELECT string_agg(value, ' ') FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'"
    [batch] = running.run(Query(setting, [], [STRING], {}), [])
    assert batch[0].to_pylist() == ["false false"]
    with pytest.raises(QueryExecutionException, match="extension"):
        list(running.run(Query("SELECT excel_text(1, '0')", [], [STRING], {}), []))


@pytest.mark.parametrize("name", ["x[1]", "x*", "x?", "x{1}"])
def test_a_path_is_no_pattern(spark, tmp_path, name):
    write(tmp_path / "x1.parquet", n=[1])
    write(tmp_path / f"{name}.parquet", n=[2])
    assert sorted(values(spark.read.parquet(str(tmp_path)).where("n > 0"))) == [1, 2]


def test_a_directory_above_the_input_does_not_replace_a_column(spark, tmp_path):
    frame = spark.read.parquet(write(tmp_path / "a=9" / "part.parquet", a=[1]))
    assert reads_itself(frame) and values(frame.where("a > 0")) == [1]


def test_a_row_group_with_nan_is_not_skipped(spark, tmp_path):
    frame = spark.read.parquet(write(tmp_path / "t.parquet", x=[1.0, math.nan]))
    assert reads_itself(frame) and math.isnan(*values(frame.where("x > 5")))
    assert frame.where("x <> 1").count() == frame.where("x = double('nan')").count() == 1


@pytest.mark.parametrize("name", ["file_row_number", "FILE_INDEX", "filename"])
def test_a_column_may_have_the_name_of_one_of_the_kernels(spark, tmp_path, name):
    spark.conf.set("spark.sql.files.maxPartitionBytes", 2000)
    write(tmp_path / "k=1" / "t.parquet", 100, **{name: range(5000, 6000)})
    rows = spark.read.parquet(str(tmp_path)).where("k = 1").rdd
    assert rows.getNumPartitions() > 2 and sorted(rows.map(tuple).collect()) == [
        (n, 1) for n in range(5000, 6000)
    ]


def test_decimals_never_pass_through_a_double(spark):
    big = Decimal("12345678901234567890.123456789012345678")
    frame = spark.createDataFrame(
        [(big, Decimal(3)), (big, Decimal(3))], "a decimal(38,18), b decimal(38,18)"
    )
    assert frame.selectExpr("a / b", "a * b").first() == (
        Decimal("4115226300411522630.041152"),
        Decimal("37037036703703703670.370370"),
    )
    assert frame.selectExpr("avg(cast(a AS decimal(30,10)))").first()[0] == Decimal(
        "12345678901234567890.1234567890"
    )


def test_a_pattern_may_look_around(spark):
    assert spark.sql("SELECT 'ab' RLIKE 'a(?=b)', 'ab' RLIKE '(?<!a)b'").first() == (True, False)


def test_partitions_go_by_sparks_hash(spark):
    frame = spark.range(50).repartition(7, "id")
    assert not frame.where(F.spark_partition_id() != F.pmod(F.hash("id"), F.lit(7))).collect()
    assert spark.sql("SELECT hash(1), hash(1L)").first() == (-559580957, -1712319331)


def test_keys_of_different_widths_meet(spark):
    spark.conf.set("spark.sql.adaptive.enabled", False)
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
    spark.conf.set("spark.sql.shuffle.partitions", 7)
    for kind in "tinyint", "int", "decimal(5,1)", "double":
        query = f"FROM range(-50, 50) a JOIN (SELECT cast(id AS {kind}) k FROM range(-50, 50)) ON id = k"
        assert spark.sql(query).count() == 100


@pytest.mark.parametrize("text", HOSTILE)
def test_names_values_and_paths_stay_data(spark, tmp_path, text):
    name = "`" + text.replace("`", "``") + "`"
    frame = spark.createDataFrame([(text, 1), ("other", 2)], [text, "n"])
    found = frame.where(F.col(name) == text).select(
        F.struct(name, F.lit(text).alias(text + "2")).alias(text)
    )
    assert found.first().asDict(True) == {text: {text: text, text + "2": text}}
    assert values(found.select(F.col(name)[text])) == [text]
    assert spark.sql("SELECT :v, {w}", {"v": text}, w=text).first() == (text, text)
    assert spark.sql("SELECT ? FROM range(1) WHERE ? = 2", [text, 2]).first() == (text,)
    path = write(tmp_path / text.replace("\0", "") / "k=it's" / "t.parquet", **{text: [text]})
    os.symlink(os.path.dirname(os.path.dirname(path)), tmp_path / "it's; --")
    assert spark.read.parquet(str(tmp_path / "it's; --")).where(F.col(name) == text).first() == (
        text,
        "it's",
    )


COLUMNS = {
    "flag": pa.array([True, None, False]),
    "small": pa.array([1, None, 255], pa.uint8()),
    "huge": pa.array([1, None, 2**64 - 1], pa.uint64()),
    "float": pa.array([1.5, None, math.inf], pa.float32()),
    "decimal": pa.array([Decimal("1.25"), None, Decimal("-0.01")], pa.decimal128(30, 2)),
    "text": pa.array(["é", None, ""]).dictionary_encode(),
    "bytes": pa.array([b"\xff", None, b""]),
    "day": pa.array([dt.date(1, 1, 1), None, dt.date(9999, 12, 31)]),
    "instant": pa.array([-1, None, 2**45], pa.timestamp("ms", "Asia/Tokyo")),
    "clock": pa.array([-1, None, 2**50], pa.timestamp("us")),
    "items": pa.array([[1, None], None, []]),
    "instants": pa.array([[1], None, []], pa.list_(pa.timestamp("us", "UTC"))),
    "map": pa.array([[("a", 1)], None, []], pa.map_(pa.string(), pa.int8())),
}
OTHERS = {
    "nanos": pa.array([-1, None, 1999], pa.timestamp("ns")),
    "span": pa.array([1, None, 2], pa.duration("s")),
    "struct": pa.array([{"b": 1, "a": "x"}, None, {"b": None, "a": None}]),
    "void": pa.nulls(3),
}


@pytest.mark.parametrize("name", [*COLUMNS, *OTHERS, "int96"])
def test_the_kernel_reads_what_the_ordinary_reader_does(spark, tmp_path, name):
    old = name == "int96"
    column = (
        pa.array([dt.datetime(1600, 1, 1), None, dt.datetime(9999, 12, 31)])
        if old
        else (COLUMNS | OTHERS)[name]
    )
    for directory in "k=1/d=2020-01-02", "k=__HIVE_DEFAULT_PARTITION__/d=2020-01-03":
        (tmp_path / directory).mkdir(parents=True)
        pq.write_table(
            pa.table({name: column}),
            tmp_path / directory / "t.parquet",
            use_deprecated_int96_timestamps=old,
        )
    frame = spark.read.parquet(str(tmp_path))
    assert reads_itself(frame) == (name not in OTHERS)
    assert frame.collect() == spark.sparkContext.parquetFile(str(tmp_path)).collect()


def test_each_row_group_is_read_by_one_split(spark, tmp_path):
    frame = spark.read.parquet(write(tmp_path / "t.parquet", 100, n=range(3000)))
    spark.conf.set("spark.sql.files.maxPartitionBytes", 700)
    rows = spark.read.parquet(str(tmp_path)).where("n >= 0").rdd
    assert reads_itself(frame) and rows.getNumPartitions() > 30
    assert sorted(rows.keys().collect()) == list(range(3000))


def test_files_with_other_columns_are_read_by_name(spark, tmp_path):
    write(tmp_path / "a.parquet", a=[1], b=[2])
    write(tmp_path / "b.parquet", b=[4], a=[3])
    assert sorted(spark.read.parquet(str(tmp_path)).where("a > 0").collect()) == [(1, 2), (3, 4)]
    write(tmp_path / "c.parquet", A=pa.array([5], pa.int8()))
    assert spark.read.parquet(str(tmp_path)).where("a > 4").collect() == [(5, None)]


def test_a_file_that_changes_or_is_damaged_is_named(spark, tmp_path):
    path = write(tmp_path / "t.parquet", n=range(1000))
    frame = spark.read.parquet(path).where("n > 0")
    assert frame.count() == 999
    write(tmp_path / "t.parquet", n=range(2000))
    with pytest.raises(FileChangedError, match=r"t\.parquet"):
        frame.count()
    with open(path, "r+b") as file:
        file.write(b"PAR1" + b"\xff" * 100)
    parquet.footer_of.cache_clear()
    with pytest.raises(MalformedInputError, match=r"t\.parquet"):
        spark.read.parquet(path).where("n > 0").count()


def test_a_later_filter_or_join_does_not_change_a_random_value(spark):
    rows = spark.range(9000).withColumn("r", F.rand(1))
    expected = rows.collect()[5000:5003]
    assert rows.where("id BETWEEN 5000 AND 5002").collect() == expected
    assert sorted(rows.join(spark.range(5000, 5003), "id").collect()) == expected
    some, others = spark.range(1000).randomSplit([1.0, 1.0], 1)
    assert set(some.where("id > 100").collect()).isdisjoint(others.collect())
    assert some.join(spark.range(500, 600), "id").count() == sum(
        500 <= row.id < 600 for row in some.collect()
    )


@pytest.mark.parametrize("file_format", ["parquet", "json"])
def test_a_row_knows_its_file(spark, tmp_path, file_format):
    spark.range(4).selectExpr("id", "id % 2 k").coalesce(1).write.save(
        str(tmp_path / "t"), file_format, partitionBy="k"
    )
    frame = spark.read.load(str(tmp_path / "t"), file_format)
    named = frame.where("id > 0").select("id", F.input_file_name().alias("file"))
    assert dict(named.collect()) == {n: frame.inputFiles()[n % 2] for n in (1, 2, 3)}
    assert named.where(F.col("file") == frame.inputFiles()[1]).count() == 2
    with pytest.raises(UnsupportedOperationException, match="before any join"):
        frame.union(frame).select(F.input_file_name()).collect()


@pytest.mark.parametrize(
    "value",
    [
        "if(id = 35, raise_error('no'), id)",
        "CASE WHEN id <> 35 THEN array(1) ELSE raise_error('no') END",
        "coalesce(nullif(id, 35), raise_error('no'))",
        "concat('a', assert_true(id != 35))",
    ],
)
def test_an_error_that_is_given_a_type_is_still_raised(spark, value):
    assert len(spark.range(30).selectExpr(value).collect()) == 30
    with pytest.raises(Exception, match="USER_RAISED_EXCEPTION"):
        spark.range(40).selectExpr(value).collect()
