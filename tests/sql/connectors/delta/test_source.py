"""Reading and writing, checked against `deltalake` in both directions."""

import datetime as dt
import math
import os
import shutil
import sys
from decimal import Decimal

import deltalake
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from lineal.errors import UnsupportedError
from lineal.io.errors import FileChangedError
from lineal.sql import functions as F
from lineal.sql.connectors.delta.errors import DeltaInvariantViolationException
from lineal.sql.connectors.delta.table import DeltaTable
from lineal.sql.errors import AnalysisException, IllegalArgumentException
from tests.sql.connectors.delta.tables import (
    actions_of,
    by_library,
    data_files,
    read,
    rows_of,
    version_of,
    write,
)

MOMENT = dt.datetime(2024, 2, 29, 23, 59, 59, 123456)
INSTANT = pa.timestamp("us", "UTC")
FLAT = {
    "tiny": pa.array([-128, 127, None], pa.int8()),
    "small": pa.array([-32768, 5, None], pa.int16()),
    "int": pa.array([-(2**31), 0, None], pa.int32()),
    "long": pa.array([2**63 - 1, -1, None]),
    "float": pa.array([0.1, -math.inf, None], pa.float32()),
    "double": pa.array([1e20, math.nan, None]),
    "decimal": pa.array([Decimal("0.00000001"), Decimal("-1234.5"), None], pa.decimal128(30, 8)),
    "bool": pa.array([True, False, None]),
    "te.xt": pa.array(["a/b=c %20+:#?é😀'", " ..", None]),
    "date": pa.array([dt.date(1, 1, 1), dt.date(9999, 12, 31), None]),
    "instant": pa.array([MOMENT, dt.datetime(1960, 1, 1), None], INSTANT),
    "clock": pa.array([MOMENT, dt.datetime(1960, 1, 1, 0, 0, 0, 500000), None]),
}
ALL_TYPES = pa.table(
    {"id": [0, 1, 2]}
    | FLAT
    | {
        "bytes": [b"\x00\xff", b"", None],
        "list": [[1, None], [], None],
        "map": pa.array([[("k", 1.5)], [], None], pa.map_(pa.string(), pa.float64())),
        "struct": [{"a": 1, "b": [{"c": "x"}]}, {"a": None, "b": None}, None],
    }
)


def text_of(table):
    """In which NaN equals itself."""
    rows = pa.table(table).select(ALL_TYPES.column_names).cast(ALL_TYPES.schema).to_pylist()
    return sorted(map(repr, rows))


@pytest.mark.parametrize("keys", [[], list(FLAT)[:6], list(FLAT)[6:]])
def test_every_type_passes_both_ways(spark, tmp_path, keys):
    spark.conf.set("spark.sql.session.timeZone", "Asia/Kolkata")
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    # The library writes a negative decimal as a partition value that it cannot read.
    deltalake.write_deltalake(theirs, ALL_TYPES, partition_by=[x for x in keys if x != "decimal"])
    rows = read(spark, theirs)
    assert text_of(rows.toArrow()) == text_of(ALL_TYPES)
    write(rows, ours, by=keys)
    assert text_of(deltalake.DeltaTable(ours).scan()) == text_of(ALL_TYPES)
    assert text_of(read(spark, ours).toArrow()) == text_of(ALL_TYPES)
    assert read(spark, ours).schema == rows.schema
    DeltaTable.forPath(spark, theirs).delete("id = 0")
    assert text_of(deltalake.DeltaTable(theirs).scan()) == text_of(ALL_TYPES[1:])
    deltalake.DeltaTable(ours).delete("id = 0")
    assert text_of(read(spark, ours).toArrow()) == text_of(ALL_TYPES[1:])


@pytest.mark.parametrize("keys", [list(FLAT)[:6], list(FLAT)[7:]])
def test_upkeep_spares_the_files_of_awkward_partitions(spark, path, keys):
    spark.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", "false")
    deltalake.write_deltalake(f"{path}2", ALL_TYPES)
    for _ in range(2):
        write(read(spark, f"{path}2"), path, by=keys)
    table = DeltaTable.forPath(spark, path)
    for step in table.vacuum, lambda _: table.optimize().executeCompaction(), table.vacuum:
        step(0)
        assert text_of(table.toDF().toArrow()) == sorted(text_of(ALL_TYPES) * 2)
    assert len(data_files(path)) == 3


def test_a_partition_value_that_would_spoil_the_table_is_refused(spark, path):
    schema = pa.schema([("n", pa.int32()), pa.field("s", pa.string(), False), ("d", pa.date32())])
    deltalake.DeltaTable.create(path, schema, partition_by=["s", "d"])
    with pytest.raises(DeltaInvariantViolationException, match="empty string"):
        write(spark.sql("SELECT 1 n, '' s"), path)
    with pytest.raises(UnsupportedError, match="year"):
        write(spark.sql("SELECT 1 n, 'a' s, date_add(date'9999-12-31', 1) d"), path)
    assert (by_library(path), data_files(path)) == ([], [])


def test_the_library_can_skip_files_by_our_statistics(spark, path):
    deltalake.write_deltalake(f"{path}2", ALL_TYPES)
    write(read(spark, f"{path}2"), path)
    table = deltalake.DeltaTable(path)
    for name in "long", "instant", "clock", "date", "float", "decimal":
        for value in FLAT[name].drop_null():
            assert table.to_pyarrow_dataset().count_rows(filter=pc.field(name) == value) == 1, name
    assert table.file_uris(file_pruning_predicate="id > 2") == []


def test_a_filter_opens_only_the_files_that_may_match(spark, path):
    write(spark.range(0, 40, 1, 4).withColumn("p", F.expr("id % 2")), path, by=["p"])
    for each in actions_of(path, 0, "add"):
        if each["partitionValues"]["p"] == "0" or '"id": 10' in each["stats"].replace("11", "10"):
            continue
        os.remove(f"{path}/{each['path']}")
    rows = read(spark, path)
    assert rows.where("p = 0").count() == 20
    assert rows.where("id > 9 and id < 14").count() == 4
    assert rows.where("id in (11, 19, 100)").count() == 2
    assert rows.where("id is null").count() == 0
    with pytest.raises(FileChangedError, match="missing"):
        rows.count()


@pytest.mark.parametrize("writer", ["lineal", "deltalake"])
def test_statistics_that_are_cut_short_lose_no_rows(spark, path, writer):
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    long, exact = "x" * 200 + "😀", Decimal("12345678901234567890.123")
    table = pa.table(
        {
            "f": [1.0, math.nan],
            "s": ["a", long],
            "t": pa.array([-1500, 1999], INSTANT),
            "d": [exact, exact + 1],
        }
    )
    if writer == "lineal":
        write(spark.createDataFrame(table).coalesce(1), path)
    else:
        deltalake.write_deltalake(path, table)
    conditions = ["f > 5", "f = double('NaN')", f"s = '{long}'", f"s >= '{long}'", f"d = {exact}"]
    conditions += ["t > '1970-01-01 00:00:00.0015'", "t < '1969-12-31 23:59:59.9986'"]
    assert [read(spark, path).where(each).count() for each in conditions] == [1] * 7


def test_the_save_modes(spark, path):
    write(spark.range(2), path, "error")
    with pytest.raises(AnalysisException, match="ALREADY_EXISTS"):
        write(spark.range(2), path, "error")
    rows = read(spark, path)
    write(spark.range(9), path, "ignore")
    write(spark.range(2, 4), path)
    assert rows_of(rows) == [(0,), (1,), (2,), (3,)]
    write(rows.where("id > 2"), path, "overwrite")
    assert (by_library(path), version_of(path)) == ([(3,)], 2)
    write(spark.range(0), path, "overwrite")
    assert rows.where("id = 1").collect() == []
    shutil.rmtree(path)
    write(spark.range(7, 8), path)
    assert rows_of(rows) == [(7,)]


def test_replace_where_keeps_the_other_rows_of_a_file(spark, path):
    write(
        spark.createDataFrame([(1, "a"), (2, "b"), (3, None)], "n int, s string").coalesce(1), path
    )
    write(spark.sql("SELECT 4 n, 'a' s"), path, "overwrite", replaceWhere="s = 'a'")
    assert (by_library(path), version_of(path)) == ([(2, "b"), (3, None), (4, "a")], 1)
    with pytest.raises(DeltaInvariantViolationException, match=r"REPLACE_WHERE_MISMATCH.*'c'"):
        write(spark.sql("SELECT 5 n, 'c' s"), path, "overwrite", replaceWhere="s = 'a'")
    assert version_of(path) == 1


def test_a_dynamic_overwrite_replaces_the_partitions_that_it_has_rows_for(spark, path):
    rows = pa.table({"n": [1, 2, 3], "p": ["a b", "c", None]})
    deltalake.write_deltalake(path, rows, partition_by="p")
    new = spark.createDataFrame([(4, "a b"), (5, None)], "n long, p string")
    write(new, path, "overwrite", partitionOverwriteMode="dynamic")
    assert (by_library(path), version_of(path)) == ([(2, "c"), (4, "a b"), (5, None)], 1)


def test_time_travel(spark, path):
    spark.conf.set("spark.sql.session.timeZone", "+01:00")
    for version in range(3):
        write(spark.range(version + 1), path, "overwrite")
        os.utime(f"{path}/_delta_log/{version:020}.json", (0, 86400 * (version + 1)))
    assert read(spark, path, versionAsOf=1).count() == 2
    assert read(spark, path, timestampAsOf="1970-01-03 00:59:59").count() == 1
    assert read(spark, path, timestampAsOf="1970-01-03 01:00:00").count() == 2
    for options, fault in [
        ({"versionAsOf": 3}, "0 to 2"),
        ({"timestampAsOf": "1970-01-01"}, "before the first"),
        ({"timestampAsOf": "1971-01-01"}, "after the last"),
        ({"timestampAsOf": "soon"}, "not a timestamp"),
    ]:
        with pytest.raises(AnalysisException, match=fault):
            read(spark, path, **options)


def test_columns_go_by_name_and_may_be_missing_but_not_new(spark, path):
    write(spark.sql("SELECT 1L a, 'x' b"), path)
    write(spark.sql("SELECT 'y' B, 2 A"), path)
    write(spark.sql("SELECT 3L a"), path)
    assert by_library(path) == [(1, "x"), (2, "y"), (3, None)]
    for mode in "append", "overwrite":
        with pytest.raises(AnalysisException, match="mergeSchema"):
            write(spark.sql("SELECT 1L a, 2 c"), path, mode)
    with pytest.raises(AnalysisException, match="FAILED_TO_MERGE_FIELDS"):
        write(spark.sql("SELECT 'one' a"), path, mergeSchema=True)
    with pytest.raises(AnalysisException, match="partitioned by"):
        write(spark.sql("SELECT 1L a, 'x' b"), path, by=["b"])


def test_merge_schema_adds_columns_and_fields(spark, path):
    write(spark.sql("SELECT 1 a, array(named_struct('x', 1)) s"), path)
    more = "SELECT 2 a, array(named_struct('y', 3, 'x', 2)) s, timestamp_ntz'2020-01-01' t"
    write(spark.sql(more), path, mergeSchema=True)
    assert by_library(path) == [
        (1, [{"x": 1, "y": None}], None),
        (2, [{"x": 2, "y": 3}], dt.datetime(2020, 1, 1)),
    ]
    assert rows_of(read(spark, path).selectExpr("a", "s[0].y")) == [(1, None), (2, 3)]


@pytest.mark.parametrize("keys", [[], ["k"]])
def test_overwrite_schema_replaces_columns_and_partitioning(spark, path, keys):
    write(spark.range(2), path)
    rows = spark.sql("SELECT 'x' id, timestamp_ntz'2020-01-01' t, 1 k")
    write(rows, path, "overwrite", keys, overwriteSchema=True)
    assert by_library(path) == [("x", dt.datetime(2020, 1, 1), 1)]
    assert deltalake.DeltaTable(path).metadata().partition_columns == keys
    assert rows_of(read(spark, path, versionAsOf=0)) == [(0,), (1,)]


@pytest.mark.parametrize(
    ("values", "fault"),
    [
        ("null, 1, null", "`a` is NOT NULL"),
        ("1, 1, named_struct('x', null)", "`s.x` is NOT NULL"),
        ("1, 0, null", "CHECK positive"),
        ("1, null, null", "CHECK positive"),
    ],
)
def test_constraints_hold(spark, path, values, fault):
    inner = pa.struct([pa.field("x", pa.int32(), False)])
    schema = pa.schema([pa.field("a", pa.int32(), False), ("b", pa.int32()), ("s", inner)])
    deltalake.DeltaTable.create(path, schema).alter.add_constraint({"positive": "b > 0"})
    write(spark.sql("VALUES (1, 1, null), (2, 2, named_struct('x', 3))").toDF(*"abs"), path)
    with pytest.raises(DeltaInvariantViolationException, match=fault):
        write(spark.sql(f"SELECT {values}").toDF(*"abs"), path)
    assert by_library(path) == [(1, 1, None), (2, 2, {"x": 3})]


def test_an_append_only_table_loses_no_rows(spark, path):
    spark.conf.set("spark.databricks.delta.properties.defaults.appendOnly", "true")
    write(spark.range(1), path)
    write(spark.range(1), path)
    table = DeltaTable.forPath(spark, path)
    for change in table.delete, lambda: write(spark.range(1), path, "overwrite"):
        with pytest.raises(AnalysisException, match="APPEND_ONLY"):
            change()
    assert len(by_library(path)) == len(data_files(path)) == 2


def test_a_write_with_a_known_transaction_version_is_skipped(spark, path):
    for version in 1, 1, 2:
        write(spark.range(version, version + 1), path, txnAppId="job", txnVersion=version)
    assert (by_library(path), version_of(path)) == ([(1,), (2,)], 1)


def test_compacting_by_hand_is_marked_as_no_change(spark, path):
    write(spark.range(0, 4, 1, 2), path)
    write(read(spark, path).repartition(1), path, "overwrite", dataChange=False)
    actions = actions_of(path, 1, "add") + actions_of(path, 1, "remove")
    assert [each["dataChange"] for each in actions] == [False] * 3
    assert len(by_library(path)) == 4


def test_what_cannot_be_done_is_refused(spark, path, monkeypatch):
    with pytest.raises(AnalysisException, match="PATH_NOT_FOUND"):
        read(spark, path)
    with pytest.raises(UnsupportedError, match="void"):
        write(spark.sql("SELECT 1 a, null b"), path)
    with pytest.raises(UnsupportedError, match="=maybe"):
        write(spark.range(1), path, **{"delta.appendOnly": "maybe"})
    write(spark.range(1), path)
    with pytest.raises(UnsupportedError, match="readchangefeed"):
        read(spark, path, readChangeFeed=True)
    with pytest.raises(UnsupportedError, match="replacewhere"):
        write(spark.range(1), path, replaceWhere="id = 0")
    with pytest.raises(IllegalArgumentException, match="only one of"):
        write(spark.range(1), path, "overwrite", replaceWhere="id = 0", overwriteSchema=True)
    with pytest.raises(AnalysisException, match="own schema"):
        spark.read.schema("id int").load(path, "delta")
    with pytest.raises(UnsupportedError, match="gs://"):
        read(spark, "gs://bucket/table")
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(UnsupportedError, match=r"pip install '\.\[delta\]'"):
        read(spark, path)
