"""`DeltaTable`: deleting, updating, merging and upkeep."""

import deltalake
import pytest

from lineal.errors import UnsupportedError
from lineal.sql import functions as F
from lineal.sql.connectors.delta.table import DeltaTable
from lineal.sql.errors import AnalysisException, ArithmeticException, QueryExecutionException
from tests.sql.connectors.delta.tables import (
    actions_of,
    by_library,
    data_files,
    read,
    rows_of,
    version_of,
    write,
)

ROWS = [(1, "a", 10), (2, "a", 20), (3, "b", None), (4, "c", 40)]


@pytest.fixture
def frame(spark):
    return lambda *rows: spark.createDataFrame(rows, "id int, p string, n int")


@pytest.fixture
def table(spark, frame, path):
    write(frame(*ROWS).coalesce(1), path, by=["p"])
    return DeltaTable.forPath(spark, path)


def test_delete_keeps_rows_for_which_the_condition_is_null(table, path):
    table.delete("n < 15")
    assert by_library(path) == rows_of(table.toDF()) == ROWS[1:]
    assert len(actions_of(path, 1, "remove")) == 1
    table.delete(table.toDF().id > 100)
    assert version_of(path) == 1
    table.delete()
    assert by_library(path) == []


def test_expressions_mean_what_they_do_in_spark(table, path):
    # In DataFusion, / of integers is whole and "a" is a column.
    table.update('id / 2 = 0.5 and p = "a"', {"n": "id", "id": F.col("n"), "p": F.lit("z")})
    assert by_library(path) == [(10, "z", 1), *ROWS[1:]]
    table.alias("t").update("t.id != 2", {"t.n": "int(8 / (id - 2))"})
    with pytest.raises(ArithmeticException, match="OVERFLOW"):
        table.update(set={"n": "10000000000"})
    with pytest.raises(AnalysisException, match="`m` cannot be set"):
        table.update("false", {"m": "1"})
    assert [row[2] for row in by_library(path)] == [1, 20, 8, 4]


def test_update_sets_a_field_of_a_struct(spark, path):
    write(spark.sql("SELECT named_struct('a', 1, 'b', 2) s"), path)
    table = DeltaTable.forPath(spark, path)
    table.update(set={"s.b": "s.a + 6"})
    assert by_library(path) == [({"a": 1, "b": 7},)]
    with pytest.raises(AnalysisException, match="no field c"):
        table.update(set={"s": "named_struct('a', 1, 'c', 2)"})


def test_a_field_is_set_in_a_struct_that_is_null(spark, path):
    write(spark.sql("SELECT CAST(null AS struct<a: int, i: struct<`x.y`: int, z: int>>) s"), path)
    DeltaTable.forPath(spark, path).update(set={"s.i.`x.y`": "3", "s.a": "1"})
    assert by_library(path) == [({"a": 1, "i": {"x.y": 3, "z": None}},)]


def test_a_field_that_the_source_lacks_is_not_cleared(spark, path):
    write(spark.sql("SELECT 1 id, named_struct('a', 1, 'b', 2) s"), path)
    source = spark.sql("SELECT id, named_struct('A', 5) s FROM VALUES (1), (2) t(id)").alias("u")
    merge = DeltaTable.forPath(spark, path).alias("t").merge(source, "t.id = u.id")
    merge = merge.whenMatchedUpdateAll().whenNotMatchedInsertAll()
    with pytest.raises(AnalysisException, match="lacks the field b"):
        merge.execute()
    merge.withSchemaEvolution().execute()
    assert by_library(path) == [(1, {"a": 5, "b": 2}), (2, {"a": 5, "b": None})]


def test_a_value_cannot_depend_on_other_rows(table):
    for value in "row_number() OVER (ORDER BY id)", "max(id)":
        with pytest.raises(UnsupportedError, match="window function"):
            table.update("id > 2", {"n": value})
    table.update("id = 1", {"n": "(SELECT max(id) FROM range(8))"})
    assert rows_of(table.toDF())[0] == (1, "a", 7)


def test_a_random_condition_is_tried_once_for_a_row(spark, path):
    write(spark.range(0, 200, 1, 1), path, maxRecordsPerFile=1)
    table = DeltaTable.forPath(spark, path)
    table.delete("rand(1) < 0.5")
    assert 70 < table.toDF().count() < 130


def test_only_the_source_of_a_merge_may_be_random(spark, path):
    write(spark.range(100), path)
    table = DeltaTable.forPath(spark, path).alias("t")
    source = spark.range(100).selectExpr("if(rand() < 0.5, id, id + 100) id").alias("s")
    for on, when in ("rand() < 0.5", None), ("true", "rand() < 0.5"):
        with pytest.raises(AnalysisException, match="NON_DETERMINISTIC"):
            table.merge(source, f"t.id = s.id AND {on}").whenMatchedUpdateAll(when).execute()
    merge = table.merge(source, "t.id = s.id").whenMatchedUpdateAll().whenNotMatchedInsertAll()
    counts = merge.execute().first()
    assert counts.num_affected_rows == 100
    assert len(set(by_library(path))) == len(by_library(path)) == 100 + counts.num_inserted_rows


def test_an_upsert_is_one_commit_that_spares_other_files(table, frame, path):
    source = frame((2, "a", 21), (5, "d", 50), (None, "d", 0)).alias("s")
    merge = table.alias("t").merge(source, "t.id = s.id")
    [counts] = merge.whenMatchedUpdateAll().whenNotMatchedInsertAll().execute().collect()
    assert by_library(path) == [ROWS[0], (2, "a", 21), *ROWS[2:], (5, "d", 50), (None, "d", 0)]
    assert (tuple(counts), version_of(path)) == ((3, 1, 0, 2), 1)
    assert len(actions_of(path, 1, "remove")) == 1


def test_a_row_goes_by_the_first_clause_that_holds(table, frame, path):
    source = frame((1, "x", 0), (2, "x", 5), (6, "x", 6), (7, "x", 7))
    (
        table.merge(source, table.toDF().id == source.id)
        .whenMatchedDelete(source.n == 0)
        .whenMatchedUpdate(set={"n": table.toDF().n / source.n})
        .whenNotMatchedInsert("n > 6", {"id": "id", "p": "'new'"})
        .whenNotMatchedBySourceUpdate("n is null", {"n": "-1"})
        .whenNotMatchedBySourceDelete()
        .execute()
    )
    assert by_library(path) == [(2, "a", 4), (3, "b", -1), (7, "new", None)]


def test_two_matches_are_an_error_unless_it_cannot_matter(table, frame, path):
    merge = table.alias("t").merge(frame((1, "a", 1), (1, "a", 2)).alias("s"), "t.id = s.id")
    with pytest.raises(UnsupportedError, match="MULTIPLE_SOURCE_ROW"):
        merge.whenMatchedUpdateAll().execute()
    merge.whenNotMatchedInsertAll().whenNotMatchedBySourceDelete("id = 2").execute()
    assert by_library(path) == [ROWS[0], *ROWS[2:]]
    assert merge.whenMatchedDelete().execute().first().num_deleted_rows == 1
    with pytest.raises(AnalysisException, match="Only the last"):
        merge.whenMatchedDelete().whenMatchedUpdateAll()


def test_equal_rows_of_the_table_may_each_have_a_match(spark, table, frame, path):
    write(frame(ROWS[0], ROWS[0]).coalesce(1), path)
    source = table.toDF().where("id = 1").distinct().alias("s")
    merge = table.alias("t").merge(source, "t.id <=> s.id and t.n <= s.n")
    merge.whenMatchedUpdate(set={"n": "t.n + s.id"}).execute()
    assert by_library(path) == [(1, "a", 11)] * 3 + ROWS[1:]


def test_a_merge_adds_columns_only_if_asked(spark, table, path):
    source = spark.sql("VALUES (1, 'x'), (9, 'y') AS s(id, extra)")
    merge = table.alias("t").merge(source, "t.id = s.id")
    merge = merge.whenMatchedUpdateAll().whenNotMatchedInsertAll()
    with pytest.raises(AnalysisException, match="no column `p`"):
        merge.execute()
    merge.withSchemaEvolution().execute()
    expected = [(*ROWS[0], "x"), *((*row, None) for row in ROWS[1:]), (9, None, None, "y")]
    assert by_library(path) == rows_of(table.toDF()) == expected


def test_a_change_refreshes_what_is_cached(spark, table, path):
    cached = read(spark, path).cache()
    assert cached.count() == 4
    table.delete("id = 1")
    assert cached.count() == 3
    cached.unpersist()


def test_history_has_the_times_that_time_travel_goes_by(spark, table, frame, path):
    table.delete("id = 1")
    write(frame(ROWS[0], ROWS[0]), path, userMetadata="again")
    history = table.history().withColumn("text", F.col("timestamp").cast("string")).collect()
    assert [(x.version, x.operation) for x in history] == [
        (2, "WRITE"),
        (1, "DELETE"),
        (0, "WRITE"),
    ]
    assert (history[0].userMetadata, history[1].operationMetrics["numDeletedRows"]) == (
        "again",
        "1",
    )
    assert [read(spark, path, timestampAsOf=x.text).count() for x in history] == [5, 3, 4]
    assert table.history(1).count() == 1


def test_restore_optimize_and_vacuum(spark, table, frame, path):
    table.delete("id = 1")
    table.restoreToVersion(0)
    write(frame((5, "a", 50)), path)
    assert table.optimize().executeCompaction().first().metrics.numFilesRemoved == 2
    with pytest.raises(QueryExecutionException, match="retention"):
        table.vacuum(0)
    spark.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", "false")
    table.vacuum(0)
    assert len(data_files(path)) == table.detail().first().numFiles == 3
    assert rows_of(table.toDF()) == [*ROWS, (5, "a", 50)]


def test_restore_takes_no_rows_from_an_append_only_table(spark, path):
    for _ in range(2):
        write(spark.range(1), path, **{"delta.appendOnly": "true"})
    table = DeltaTable.forPath(spark, path)
    with pytest.raises(AnalysisException, match="APPEND_ONLY"):
        table.restoreToVersion(0)
    assert tuple(table.restoreToVersion(1).first()) == (0, 0)
    assert by_library(path) == [(0,), (0,)]


def test_a_new_partitioning_keeps_the_name_and_the_description(spark, frame, path):
    deltalake.write_deltalake(path, frame(*ROWS).toArrow(), name="n", description="d")
    write(frame(*ROWS), path, "overwrite", ["p"], overwriteSchema=True)
    detail = DeltaTable.forPath(spark, path).detail().first()
    assert (detail.name, detail.description, detail.partitionColumns) == ("n", "d", ["p"])


def test_what_is_no_table(spark, table, path, tmp_path):
    assert DeltaTable.isDeltaTable(spark, path)
    assert not DeltaTable.isDeltaTable(spark, str(tmp_path))
    with pytest.raises(AnalysisException, match="not a Delta table"):
        DeltaTable.forPath(spark, str(tmp_path))
    with pytest.raises(AnalysisException, match="not a Delta table"):
        DeltaTable.forName(spark, "absent")
    with pytest.raises(UnsupportedError, match="CREATE TABLE"):
        DeltaTable.create(spark)
