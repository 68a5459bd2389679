import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from lineal.sql.connectors.jdbc import JdbcSource, stages
from lineal.sql.connectors.jdbc.writing import JdbcWriter
from lineal.sql.datasource import CaseInsensitiveDict
from lineal.sql.errors import (
    AnalysisException,
    IllegalArgumentException,
    QueryExecutionException,
    SparkRuntimeException,
    UnsupportedOperationException,
)
from tests.sql.connectors.jdbc.choosing import cases, only


def ids(db):
    return [row[0] for row in db.rows()]


def writer_for(db, mode):
    source = JdbcSource(CaseInsensitiveDict(db.account | {"url": db.url, "dbtable": db.table}))
    source.mode = mode
    return source.writer(db.spark.range(1).schema, mode == "overwrite")


def attempt(writer, *values):
    return writer.write(iter([pa.record_batch({"id": values})]))


def test_the_save_modes(db):
    numbers = db.spark.range
    numbers(2).write.jdbc(db.url, db.table, properties=db.account | {"driver": "any.Driver"})
    with pytest.raises(AnalysisException, match="TABLE_OR_VIEW_ALREADY_EXISTS"):
        db.write(numbers(1))
    db.write(numbers(9), "ignore")
    db.write(numbers(2, 4).toDF("ID"), "append", numPartitions=1)
    assert ids(db) == [0, 1, 2, 3]
    with pytest.raises(AnalysisException, match="`other` is not a column"):
        db.write(numbers(1).toDF("other"), "append")
    db.write(numbers(1).selectExpr("'a' AS s"), "overwrite")
    assert db.rows() == [("a",)]
    db.write(numbers(0), "overwrite")
    assert (db.read().columns, ids(db), db.stages()) == (["id"], [], [])


def test_truncate_keeps_the_table(db):
    db.create(f"id {'Int32' if db.is_clickhouse else 'int'}, n {'Int32' if db.is_clickhouse else 'int'} DEFAULT 7", "(5, 5)")  # fmt: skip
    db.write(db.spark.range(2), "overwrite", truncate=True)
    assert (db.rows(), db.stages()) == ([(0, 7), (1, 7)], [])


@pytest.mark.parametrize("truncate", [False, True])
def test_a_job_may_overwrite_the_table_that_it_reads(db, truncate):
    db.write(db.spark.range(3000))
    old = db.read(
        fetchsize=100, partitionColumn="id", lowerBound=0, upperBound=3000, numPartitions=3
    )
    db.write(old.selectExpr("id + 1 AS id"), "overwrite", truncate=truncate, batchsize=500)
    assert ids(db) == list(range(1, 3001))


def test_a_killed_worker_s_rows_are_not_written_twice(db, tmp_path, monkeypatch):
    mark = tmp_path / "killed"

    class Dying(JdbcWriter):
        def write(self, iterator):
            message = super().write(iterator)
            if not mark.exists():
                mark.write_text(str(message.rows))
                os.kill(os.getpid(), signal.SIGKILL)
            return message

    monkeypatch.setattr("lineal.sql.connectors.jdbc.source.JdbcWriter", Dying)
    db.write(db.spark.range(0, 2000, 1, 2), batchsize=300)
    assert mark.read_text() == "1000"  # all that it had sent
    assert (ids(db), db.stages()) == (list(range(2000)), [])


def test_only_the_attempts_that_won_count(db):
    writer = writer_for(db, "append")
    _, won, other = attempt(writer, 1, 2), attempt(writer, 1, 2), attempt(writer, 3)
    writer.commit([won, other])
    with pytest.raises((AnalysisException, QueryExecutionException)):
        attempt(writer, 1, 2)  # a speculated one that is late
    assert (ids(db), db.stages()) == ([1, 2, 3], [])


def test_an_attempt_that_runs_through_an_abort_leaves_nothing(db):
    db.write(db.spark.range(1))
    writer = writer_for(db, "overwrite")

    def batches():
        yield pa.record_batch({"id": range(writer._target.rows_at_once)})
        writer.abort([None])
        yield pa.record_batch({"id": [5]})

    with pytest.raises((AnalysisException, QueryExecutionException)):
        writer.write(batches())
    assert (ids(db), db.stages()) == ([0], [])


@only("sqlite")
def test_an_error_of_the_rows_stays_as_it_is(db):
    writer = writer_for(db, "append")
    with pytest.raises(ZeroDivisionError):
        writer.write(1 / 0 for _ in range(1))


def test_a_failed_overwrite_keeps_the_old_rows(db):
    db.write(db.spark.range(2))
    failing = db.spark.range(0, 40, 1, 4).selectExpr("id div (35 - id) AS id")
    with pytest.raises(Exception, match="DIVIDE_BY_ZERO"):
        db.write(failing, "overwrite", batchsize=2)
    with pytest.raises(QueryExecutionException):  # in the commit
        db.write(db.spark.range(5), "overwrite", createTableOptions="NO SUCH OPTION")
    assert (ids(db), db.stages()) == ([0, 1], [])


@only("postgresql", "mariadb", "sqlite")
@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_a_broken_constraint_keeps_the_old_rows(db, mode):
    db.create("id bigint PRIMARY KEY", "(7)")
    with pytest.raises(QueryExecutionException, match=r"(?i)duplicate|unique") as kept:
        db.write(db.spark.range(9).selectExpr("id % 5 AS id"), mode, truncate=True)
    db.sql("INSERT INTO $t VALUES (8)")  # the error holds no lock
    assert kept.value and (ids(db), db.stages()) == ([7, 8], [])


@only("postgresql")
def test_commit_notices_lost_rows_and_a_rival_table(db):
    writer = writer_for(db, "error")
    message = attempt(writer, 1)
    db.create("id bigint")
    with pytest.raises(AnalysisException, match="ALREADY_EXISTS"):
        writer.commit([message])
    db.sql(f"DELETE FROM {db.stages()[0]}")
    with pytest.raises(QueryExecutionException, match="0 of the 1 rows"):
        writer.commit([message])
    writer.abort([message])


def test_an_append_goes_on_if_a_rival_makes_the_table_first(db, monkeypatch):
    ours, rival = writer_for(db, "append"), writer_for(db, "append")
    messages, rivals = [attempt(ours, 1)], [attempt(rival, 2)]
    kind = type(ours._database)
    create = kind.create

    def late(*arguments):
        monkeypatch.undo()
        rival.commit(rivals)
        create(*arguments)

    monkeypatch.setattr(kind, "create", late)
    ours.commit(messages)
    assert (ids(db), db.stages()) == ([1, 2], [])


@only("postgresql")
def test_an_append_waits_for_a_rival_that_is_making_the_table(db):
    writer = writer_for(db, "append")
    with ThreadPoolExecutor() as pool, db.session() as rival:
        rival.execute(f"BEGIN; CREATE TABLE {db.table} AS SELECT 2 AS id")
        done = pool.submit(writer.commit, [attempt(writer, 1)])
        while not done.done() and not db.sql("SELECT 1 FROM pg_locks WHERE NOT granted"):
            time.sleep(0.01)
        rival.execute("COMMIT")
    done.result()
    assert ids(db) == [1, 2]


@only("clickhouse")
def test_a_task_may_pause_between_batches(db):
    writer = writer_for(db, "append")

    def batches():
        yield pa.record_batch({"id": range(100_000)})
        time.sleep(1.3)  # longer than the server keeps a connection
        yield pa.record_batch({"id": [5]})

    writer.commit([writer.write(batches())])
    assert db.read().count() == 100_001


@only("mariadb")
def test_a_table_with_a_foreign_key_can_be_overwritten(db, monkeypatch):
    db.sql("CREATE TABLE $t_parent (id int PRIMARY KEY)", "CREATE TABLE $t (id int REFERENCES $t_parent (id))")  # fmt: skip
    with monkeypatch.context() as patch:
        patch.setattr(stages.os, "getpid", lambda: 4_194_303)  # the longest name
        writer = writer_for(db, "overwrite")
    writer.commit([attempt(writer, 1)])
    assert (ids(db), db.stages()) == ([1], [])


@only("postgresql")
def test_a_user_who_cannot_make_a_stage_is_told_why_it_is_needed(db):
    db.create("id bigint")
    db.sql("CREATE USER $t PASSWORD 'hunter2x'", "GRANT ALL ON $t TO $t")
    with pytest.raises(QueryExecutionException, match=r"staging table.*permission denied"):
        db.write(db.spark.range(1), "append", user=db.table, password="hunter2x")


def test_a_column_may_have_any_name(db):
    names = ["lineal_attempt", "select", "{0}", "%s", "é ?$1"]
    for mode in ("error", "append"):
        db.write(db.spark.createDataFrame([(1, 2, 3, 4, 5)], names), mode)
    assert (db.read().columns, db.rows()) == (names, [(1, 2, 3, 4, 5)] * 2)


@only("clickhouse", "chdb")
@pytest.mark.parametrize("truncate", [False, True])
def test_a_materialized_view_outlives_an_overwrite(db, truncate):
    db.write(db.spark.range(1))
    db.sql("CREATE MATERIALIZED VIEW $t_view ENGINE = Memory AS SELECT id FROM $t")
    db.write(db.spark.range(1, 2), "overwrite", truncate=truncate)
    db.write(db.spark.range(2, 3), "append")
    assert (ids(db), db.rows(dbtable=f"{db.table}_view")) == ([1, 2], [(2,)])


def test_a_killed_driver_s_stage_is_swept_and_a_live_one_s_is_not(db, monkeypatch):
    (gone := subprocess.Popen([sys.executable, "-S", "-c", ""])).wait()
    db.write(db.spark.range(1))
    live = writer_for(db, "append")
    with monkeypatch.context() as patch:
        patch.setattr(stages.os, "getpid", lambda: gone.pid)
        attempt(writer_for(db, "append"), 9)
    assert len(db.stages()) == 2
    db.write(db.spark.range(1, 2), "append")
    live.commit([attempt(live, 2)])
    assert (ids(db), db.stages()) == ([0, 1, 2], [])


@cases(
    "options, shown, wanted",
    postgresql=[("WITH (fillfactor = 70)", "SELECT reloptions FROM pg_class WHERE relname = '$t'", "fillfactor=70")],
    mariadb=[("COMMENT 'mine'", "SHOW CREATE TABLE $t", "COMMENT='mine'")],
    chdb=[("ENGINE = MergeTree ORDER BY s", "SHOW CREATE TABLE $t", "ORDER BY s")],
    sqlite=[("", "SELECT sql FROM sqlite_master", "VARCHAR(3)")],
)  # fmt: skip
def test_a_new_table_takes_options_and_types(db, options, shown, wanted):
    frame = db.spark.createDataFrame([("abc", 1)], "s string, n long")
    db.write(
        frame, createTableOptions=options, createTableColumnTypes="S varchar(3), n decimal(4,1)"
    )
    assert wanted in str(db.sql(shown))
    assert (db.read().dtypes, db.rows()) == ([("s", "string"), ("n", "decimal(4,1)")], [("abc", 1)])
    with pytest.raises(SparkRuntimeException, match="`n`"):
        db.write(
            frame.selectExpr("1000 AS n"), "overwrite", createTableColumnTypes="n decimal(4,1)"
        )


def test_a_quoted_table_name_may_hold_anything(db):
    db.table = '"a.b;% c"' if db.name == "postgresql" else "`a.b;% c`"
    for mode in ("error", "overwrite", "append"):
        db.write(db.spark.range(1), mode)
    assert ids(db) == [0, 0]
    with pytest.raises(IllegalArgumentException, match="name of a table"):
        db.write(db.spark.range(1), dbtable="t; DROP TABLE u")


@cases(
    "statements, message",
    mariadb=[
        (["CREATE TABLE $t (id int) ENGINE = MyISAM"], "no transactions"),
        (["CREATE TABLE $t (id int PRIMARY KEY)", "CREATE TABLE $t_child (id int REFERENCES $t (id) ON DELETE CASCADE)"], "foreign key"),
    ],
    clickhouse=[(["CREATE TABLE $t (id Int32) ENGINE = Merge(default, '^x')"], "engine is Merge")],
)  # fmt: skip
def test_an_overwrite_that_cannot_be_safe_is_refused(db, statements, message):
    db.sql(*statements)
    with pytest.raises(UnsupportedOperationException, match=message):
        db.write(db.spark.range(1), "overwrite", truncate=True)


def test_a_type_that_the_database_lacks_is_refused(db):
    with pytest.raises(UnsupportedOperationException, match="no type for struct"):
        db.write(db.spark.range(1).selectExpr("struct(id) AS s"))
    with pytest.raises(UnsupportedOperationException, match="interval"):
        db.write(db.spark.sql("SELECT interval 1 day AS span"))


def test_a_temporary_view_of_a_table_takes_inserts(db, spark):
    spark.range(1).write.jdbc(db.url, db.table, properties=db.account)
    options = db.account | {"url": db.url, "dbtable": db.table}
    listed = ", ".join(f"{key} {value!r}" for key, value in options.items())
    spark.sql(f"CREATE TEMPORARY VIEW v USING jdbc OPTIONS ({listed})")
    spark.sql("INSERT INTO v VALUES (5)")
    assert sorted(spark.table("v").collect()) == [(0,), (5,)]
    spark.sql("INSERT OVERWRITE v VALUES (7)")
    assert spark.table("v").collect() == [(7,)]
