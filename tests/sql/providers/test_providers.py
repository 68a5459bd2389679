"""Data sources of a program's own."""

import os
from pathlib import Path

import pyarrow as pa
import pytest

from lineal import TaskContext
from lineal.sql import Row, errors
from lineal.sql import datasource as d
from tests.observing import first_time

pytestmark = pytest.mark.on_both_executors


@pytest.mark.local_only
def test_a_program_prints_what_it_prints_on_pyspark(run_script, run_on_pyspark):
    source = Path(__file__).with_name("program.py").read_text()
    ours = run_script(source, via=["-m", "lineal", "run"]).stdout
    assert ours.splitlines() == run_on_pyspark(source).stdout.splitlines()


def source_of(spark, columns="a int, b string", **methods):
    """A DataFrame of a reader with these methods."""
    reader = type("Reader", (d.DataSourceReader,), methods)
    members = {"schema": lambda self: columns, "reader": lambda self, schema: reader()}
    spark.dataSource.register(type("Mine", (d.DataSource,), members))
    return spark.read.format("mine").load()


def written(spark, rows, **methods):
    writer = type("Writer", (d.DataSourceWriter,), methods)
    spark.dataSource.register(type("Mine", (d.DataSource,), {"writer": lambda *_: writer()}))
    rows.write.format("mine").mode("append").save()


def test_a_filter_that_a_reader_takes_and_ignores_still_holds(spark):
    frame = source_of(spark, pushFilters=lambda *_: [], read=lambda *_: [(1, "x"), (2, None)])
    chosen = frame.where("a > 1 and b <=> null or a = 2").where("not a <=> 5")
    assert chosen.collect() == [(2, None)]
    assert "PushedFilters: [Not(EqualNullSafe(a,5))]" in chosen._explanation("simple")


def test_a_reader_may_give_only_the_columns_and_rows_that_are_wanted(spark):
    def prune(self, names):
        self.names = names
        return True

    def read(self, partition):
        row = {"a": getattr(self, "limit", -1), "b": ",".join(self.names)}
        return [tuple(row[name] for name in self.names)] * 3

    limit = lambda self, n: setattr(self, "limit", n)  # noqa: E731
    frame = source_of(spark, pruneColumns=prune, pushLimit=limit, read=read)
    assert (frame.select("b").first(), frame.count()) == (("b",), 3)
    assert frame.limit(2).collect() == [(2, "a,b")] * 2
    assert frame.where("a < 0").limit(1).collect() == [(-1, "a,b")]


def test_an_endless_reader_is_left_at_a_limit_and_closed(spark, tmp_path):
    def read(self, partition):
        try:
            while True:
                yield 1, "x"
        finally:
            (tmp_path / "closed").touch()

    assert source_of(spark, read=read).take(2) == [(1, "x")] * 2
    assert (tmp_path / "closed").exists()


def test_a_null_in_a_column_that_was_declared_not_null_is_still_a_null(spark):
    frame = source_of(spark, "a int not null", read=lambda *_: [(None,), (1,)])
    assert (frame.where("a is null").count(), frame.selectExpr("count(a)").first()) == (1, (1,))


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([(1,)], "LENGTH_MISMATCH"),
        (["ab"], "DATA_SOURCE_INVALID_RETURN_TYPE.*str"),
        (None, "DATA_SOURCE_INVALID_RETURN_TYPE.*NoneType"),
        ([Row(a=1, c="x")], "SCHEMA_MISMATCH"),
        ([("x", "y")], "does not fit.*'a'"),
        ([pa.record_batch({"a": [1], "c": ["x"]})], "NAMES_MISMATCH"),
    ],
)
def test_rows_that_do_not_fit_the_schema_are_refused(spark, records, message):
    with pytest.raises(errors.PySparkException, match=message):
        source_of(spark, read=lambda *_: records).collect()


def test_what_a_source_lacks_or_may_not_be_is_named(spark):
    spark.dataSource.register(type("Bare", (d.DataSource,), {}))
    with pytest.raises(NotImplementedError, match="Bare has no `schema`"):
        spark.read.format("bare").load()
    with pytest.raises(errors.AnalysisException, match="built-in"):
        spark.dataSource.register(type("Parquet", (d.DataSource,), {}))
    with pytest.raises(TypeError, match="subclass of DataSource"):
        spark.dataSource.register(dict)


def test_a_partition_that_is_written_twice_is_committed_once(spark, tmp_path):
    def write(self, rows):
        message = d.WriterCommitMessage()
        message.seen = TaskContext.get().attemptNumber(), [row.id for row in rows]
        if message.seen[1] == [1] and first_time(tmp_path / "died"):
            os._exit(1)
        return message

    commit = lambda self, all: (tmp_path / "out").write_text(str([x.seen for x in all]))  # noqa: E731
    written(spark, spark.range(0, 2, 1, 2), write=write, commit=commit)
    assert (tmp_path / "out").read_text() == "[(0, [0]), (1, [1])]"


def test_abort_hears_of_the_partitions_that_finished_and_of_a_failed_commit(spark, tmp_path):
    def write(self, rows):
        return d.WriterCommitMessage() if [row.id for row in rows] != [5] else 1 / 0

    def abort(self, messages):
        (tmp_path / "aborted").write_text(str([each is not None for each in messages]))

    with pytest.raises(errors.PythonException, match="ZeroDivision"):
        written(spark, spark.range(0, 6, 1, 6), write=write, abort=abort)
    finished = eval((tmp_path / "aborted").read_text())
    assert sum(finished) >= 4 and finished[5] is False
    with pytest.raises(KeyError):
        written(spark, spark.range(0, 2, 1, 2), write=write, abort=abort, commit=lambda *_: {}[0])
    assert (tmp_path / "aborted").read_text() == "[True, True]"
