"""Tables and their files. What SQL answers about them is in `cases/tables.sql`."""

import re

import pyarrow.parquet as pq
import pytest

from lineal.errors import UnsupportedError
from lineal.sql import errors


@pytest.fixture(autouse=True)
def warehouse(tmp_path, spark):
    return tmp_path / "spark-warehouse"


def rows(spark, name="t"):
    return sorted(map(tuple, spark.table(name).collect()))


def test_the_warehouse_is_made_only_for_a_table(spark, warehouse):
    spark.sql("DROP TABLE IF EXISTS t")
    assert not spark.catalog.listTables() and not warehouse.exists()
    spark.range(2).write.saveAsTable("T")
    assert [each.name for each in warehouse.glob("[!.]*")] == ["t"]
    assert spark.catalog.getTable("t") == (
        "t",
        "spark_catalog",
        ["default"],
        None,
        "MANAGED",
        False,
    )
    assert rows(spark.newSession()) == [(0,), (1,)]
    spark.sql("DROP TABLE t")
    assert not list(warehouse.glob("[!.]*"))


def test_each_mode_does_what_it_says(spark):
    spark.sql("SELECT 'x' p, 1 a").write.partitionBy("p").saveAsTable("t", "json", "append")
    other = spark.sql("SELECT 7 P, 2L a")
    with pytest.raises(errors.AnalysisException, match="TABLE_OR_VIEW_ALREADY_EXISTS"):
        other.write.saveAsTable("t")
    other.write.saveAsTable("t", mode="ignore")
    other.write.saveAsTable("t", mode="append")
    other.write.insertInto("t")
    assert rows(spark) == [(1, "x"), (2, "7"), (7, "2")]
    assert [x.isPartition for x in spark.catalog.listColumns("t")] == [False, True]
    other.write.mode("overwrite").insertInto("t")
    assert rows(spark) == [(7, "2")]
    spark.range(1).write.saveAsTable("t", mode="overwrite")
    assert rows(spark) == [(0,)]


@pytest.mark.parametrize(
    "change",
    [
        lambda df: df.write.format("csv"),
        lambda df: df.write.partitionBy("a"),
        lambda df: df.write.bucketBy(2, "a"),
        lambda df: df.write.option("path", "elsewhere"),
        lambda df: df.write.sortBy("a"),
        lambda df: df.toDF("a", "c").write,
        lambda df: df.toDF("a", "a").write,
        lambda df: df.select("a").write,
    ],
)
def test_an_append_must_fit_the_table(spark, change):
    (frame := spark.sql("SELECT 1 a, 2 b")).write.saveAsTable("t")
    with pytest.raises(errors.AnalysisException):
        change(frame).saveAsTable("t", mode="append")
    assert rows(spark) == [(1, 2)]


def test_options_serve_both_reading_and_writing(spark):
    frame = spark.sql("SELECT 'a|b' s, 1 n")
    frame.write.saveAsTable("t", "csv", sep="|", header=True, quoteAll=True, inferSchema=True)
    frame.write.saveAsTable("t", mode="append", header=True, compression="gzip")
    with pytest.raises(errors.AnalysisException, match="misread"):
        frame.write.saveAsTable("t", mode="append", sep=";")
    assert rows(spark) == [("a|b", 1)] * 2
    with pytest.raises(UnsupportedError, match="colour"):
        frame.write.saveAsTable("u", colour="red")


def test_a_directory_that_is_no_table_is_left_alone(spark, warehouse):
    spark.range(3).write.parquet(path := str(warehouse / "t"))
    for mode in ("error", "overwrite", "append", "ignore"):
        with pytest.raises(errors.PySparkException, match="LOCATION_ALREADY_EXISTS"):
            spark.range(1).write.saveAsTable("t", mode=mode)
    with pytest.raises(errors.PySparkException, match="LOCATION_ALREADY_EXISTS"):
        spark.range(1).write.saveAsTable("t", path=path)
    spark.sql("DROP TABLE IF EXISTS t")
    assert spark.catalog.createTable("t", path).count() == 3


@pytest.mark.parametrize("name", ["`../t`", "`..`", "a/b", "`..`.t", "", "``", "`t\n`"])
def test_a_name_cannot_leave_the_warehouse(spark, tmp_path, name):
    with pytest.raises(errors.AnalysisException):
        spark.range(1).write.saveAsTable(name, mode="overwrite")
    with pytest.raises(errors.AnalysisException):
        spark.catalog.createDatabase(name)
    assert not list(tmp_path.iterdir())


def test_an_external_table_keeps_its_files(spark):
    spark.sql("SELECT 1 a, 2 p").write.partitionBy("p").saveAsTable("t", path="data")
    with pytest.raises(errors.AnalysisException, match="external"):
        spark.sql("TRUNCATE TABLE t")
    spark.sql("DROP TABLE t")
    spark.sql("CREATE TABLE t USING parquet LOCATION 'data'")
    spark.sql("INSERT INTO t VALUES (3, 4)")
    assert spark.catalog.listPartitions("t") == [("p=2",), ("p=4",)]
    spark.range(1).write.saveAsTable("t", mode="overwrite")
    assert spark.read.parquet("data").count() == 2


def test_a_managed_table_that_becomes_external_keeps_its_new_files(spark, warehouse):
    spark.range(1).write.saveAsTable("t")
    spark.range(2).write.saveAsTable("t", mode="overwrite", path=warehouse / "t/inner")
    assert rows(spark) == [(0,), (1,)]


def test_a_failed_write_changes_nothing(spark):
    spark.range(2).write.saveAsTable("t")
    failing = spark.range(2).selectExpr("1 / id AS x")
    for name in ("t", "u"):
        with pytest.raises(errors.ArithmeticException):
            failing.write.saveAsTable(name, mode="overwrite")
    assert rows(spark) == [(0,), (1,)] and not spark.catalog.tableExists("u")
    spark.range(1).write.saveAsTable("u")


def test_old_dataframes_and_caches_follow_a_table(spark, warehouse):
    spark.range(2).write.saveAsTable("t")
    plain, cached = spark.table("t"), spark.table("t").where("id > 0").cache()
    assert (plain.count(), cached.count()) == (2, 1)
    plain.selectExpr("id + 1").write.insertInto("t", overwrite=True)
    assert (plain.count(), cached.count(), cached.is_cached) == (2, 2, True)
    spark.range(5, 6).write.parquet(str(warehouse / "t"), "append")
    assert (plain.count(), cached.count()) == (3, 2) and plain.inputFiles()
    spark.catalog.refreshTable("t")
    assert cached.count() == 3
    plain.toDF("other").write.saveAsTable("t", mode="overwrite")
    assert rows(spark) == [(1,), (2,), (5,)]
    with pytest.raises(errors.AnalysisException, match="other columns"):
        cached.count()


def test_each_session_reads_a_table_in_its_own_time_zone(spark):
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    spark.sql("CREATE TABLE t (a INT, at TIMESTAMP) PARTITIONED BY (at)")
    (other := spark.newSession()).conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    other.sql("INSERT INTO t VALUES (1, timestamp'2020-01-01 12:00:00')")
    assert other.sql("SELECT hour(at) FROM t").first() == (12,)


def test_buckets_hold_the_rows_of_their_hash_in_order(spark, warehouse):
    frame = spark.range(0, 500, 1, 3).selectExpr("id % 37 k", "-id v", "id % 2 p")
    frame.write.partitionBy("p").bucketBy(5, "k").sortBy("v").saveAsTable("t")
    frame.selectExpr("k", "v", "p").write.insertInto("t")
    bucket = dict(frame.selectExpr("k", "pmod(hash(k), 5)").collect())
    files = list(warehouse.rglob("*.parquet"))
    assert len(files) == 2 * 2 * 5 and spark.table("t").count() == 1000
    for file in files:
        data = pq.ParquetFile(file).read().to_pydict()
        assert {bucket[k] for k in data["k"]} == {int(re.search(r"_(\d+)\.", file.name)[1])}
        assert data["v"] == sorted(data["v"])
    with pytest.raises(errors.AnalysisException, match="saveAsTable"):
        frame.write.bucketBy(2, "k").parquet("files")


@pytest.mark.parametrize(
    "rest",
    [
        "(a VARCHAR(2))",
        "(a INT DEFAULT 1)",
        "(a INT) STORED AS orc",
        "LIKE u",
        "(a INT) CLUSTER BY (a)",
    ],
)
def test_what_a_table_cannot_have_is_refused(spark, rest):
    with pytest.raises(UnsupportedError, match="not supported"):
        spark.sql(f"CREATE TABLE t {rest}")
