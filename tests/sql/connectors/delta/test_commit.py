"""Writers that race, fail or are killed. Each other writer is a process of its own."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lineal.sql import SparkSession
from lineal.sql.connectors.delta import commit, errors, log, source, writing
from lineal.sql.connectors.delta.table import DeltaTable
from tests.sql.connectors.delta.tables import by_library, data_files, read, version_of, write

PREAMBLE = """
import os, sys, time
from lineal.sql import SparkSession
from lineal.sql.connectors.delta.errors import *
from lineal.sql.connectors.delta.table import DeltaTable
spark, path = SparkSession.builder.master("local[1]").getOrCreate(), sys.argv[1]
def write(rows, mode="append", **options):
    rows.write.format("delta").mode(mode).options(**options).save(path)
"""
OBEYING = "for line in sys.stdin:\n    exec(line)\n    print(flush=True)"


def start(program, *arguments):
    command = [sys.executable, "-c", PREAMBLE + program, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@pytest.fixture(scope="module")
def other():
    """Runs a line in another program."""
    with start(OBEYING, "") as process:

        def run(path, line):
            print(f"path = {path!r}; {line}", file=process.stdin, flush=True)
            assert process.stdout.readline() == "\n"

        yield run


@pytest.fixture
def before_commit(other, path, monkeypatch):
    """Has the other program do something between our last look at the log and our commit."""

    def arrange(line):
        real, lines = commit._append_to_log, [line]

        def late(*arguments):
            if lines:
                other(path, lines.pop())
            real(*arguments)

        monkeypatch.setattr(commit, "_append_to_log", late)

    return arrange


def ids(path):
    return sorted(row[0] for row in by_library(path))


def upsert(spark, path):
    merge = (
        DeltaTable.forPath(spark, path)
        .alias("t")
        .merge(spark.range(1, 4).alias("s"), "t.id = s.id")
    )
    merge.whenMatchedUpdate(set={"id": "-t.id"}).whenNotMatchedInsertAll().execute()


OURS = {
    "append": lambda spark, path: write(spark.range(5, 6), path),
    "overwrite": lambda spark, path: write(spark.range(5, 6), path, "overwrite"),
    "replace": lambda spark, path: write(
        spark.range(3, 4), path, "overwrite", replaceWhere="id between 1 and 3"
    ),
    "delete": lambda spark, path: DeltaTable.forPath(spark, path).delete("id between 1 and 3"),
    "merge": upsert,
}
THEIRS = {
    "append 3": "write(spark.range(3, 4))",
    "append 9": "write(spark.range(9, 10))",
    "overwrite": "write(spark.range(9, 10), 'overwrite')",
    "delete 0": "DeltaTable.forPath(spark, path).delete('id = 0')",
    "widen": "write(spark.sql('SELECT 9L id, 1 n'), mergeSchema=True)",
}


@pytest.mark.parametrize(
    ("ours", "theirs", "conflict", "expected"),
    [
        ("append", "append 9", None, [0, 1, 5, 9]),
        ("append", "overwrite", None, [5, 9]),
        ("append", "widen", errors.MetadataChangedException, [0, 1, 9]),
        ("overwrite", "append 9", errors.ConcurrentAppendException, [0, 1, 9]),
        ("replace", "append 9", None, [0, 3, 9]),
        ("replace", "append 3", errors.ConcurrentAppendException, [0, 1, 3]),
        ("delete", "append 9", None, [0, 9]),
        ("delete", "append 3", errors.ConcurrentAppendException, [0, 1, 3]),
        ("delete", "delete 0", errors.ConcurrentDeleteDeleteException, [1]),
        ("merge", "append 9", None, [-1, 0, 2, 3, 9]),
        ("merge", "append 3", errors.ConcurrentAppendException, [0, 1, 3]),
        ("merge", "overwrite", errors.ConcurrentDeleteDeleteException, [9]),
    ],
)
def test_the_loser_of_a_race_follows_or_fails(
    spark, path, before_commit, ours, theirs, conflict, expected
):
    write(spark.range(2).coalesce(1), path)
    before_commit(THEIRS[theirs])
    if conflict:
        with pytest.raises(conflict):
            OURS[ours](spark, path)
        assert len(data_files(path)) == 2
    else:
        OURS[ours](spark, path)
    assert ids(path) == expected


def after(monkeypatch, owner, name, action):
    """Do something once, when a function has returned."""
    real = getattr(owner, name)

    def followed(*arguments):
        monkeypatch.setattr(owner, name, real)
        result = real(*arguments)
        action()
        return result

    monkeypatch.setattr(owner, name, followed)


def test_compacting_by_hand_does_not_double_an_append(
    spark, path, other, before_commit, monkeypatch
):
    write(spark.range(2), path)
    after(monkeypatch, source.DeltaSource, "prepare", lambda: other(path, THEIRS["append 3"]))
    with pytest.raises(errors.ConcurrentAppendException):
        write(read(spark, path).repartition(1), path, "overwrite", dataChange=False)
    before_commit(THEIRS["append 9"])
    write(read(spark, path).repartition(1), path, "overwrite", dataChange=False)
    assert ids(path) == [0, 1, 3, 9]


@pytest.mark.parametrize(
    "upkeep", [lambda x: x.optimize().executeCompaction(), lambda x: x.restoreToVersion(0)]
)
def test_upkeep_that_loses_a_race_raises_deltas_error(spark, path, other, monkeypatch, upkeep):
    for n in range(2):
        write(spark.range(n, n + 1), path)
    table, real = DeltaTable.forPath(spark, path), log.open_log

    def stale(place, *version):
        opened = real(place, *version)
        if not version:
            other(path, THEIRS["delete 0"])
        return opened

    monkeypatch.setattr(log, "open_log", stale)
    with pytest.raises(errors.DeltaConcurrentModificationException):
        upkeep(table)
    assert ids(path) == [1]


def test_files_that_a_vacuum_took_are_not_committed(spark, path, before_commit):
    write(spark.range(2), path)
    check = "spark.databricks.delta.retentionDurationCheck.enabled"
    before_commit(f"spark.conf.set({check!r}, False); DeltaTable.forPath(spark, path).vacuum(0)")
    with pytest.raises(errors.ConcurrentWriteException):
        write(spark.range(5, 6), path)
    assert ids(path) == [0, 1]


def test_an_append_joins_a_table_that_is_made_meanwhile(spark, path, before_commit):
    before_commit(THEIRS["append 9"])
    write(spark.range(1), path)
    assert ids(path) == [0, 9]


def test_only_one_of_two_makes_a_table(spark, path, before_commit):
    before_commit(THEIRS["append 9"])
    with pytest.raises(errors.ProtocolChangedException):
        write(spark.range(1), path, "error")
    assert ids(path) == [9]


def test_appends_that_race_freely_all_count(spark, path, other):
    other(path, "pass")
    with ThreadPoolExecutor() as pool:
        theirs = pool.submit(other, path, "[write(spark.range(n, n + 1)) for n in range(15)]")
        for n in range(15, 30):
            write(spark.range(n, n + 1), path)
        theirs.result()
    assert (ids(path), version_of(path)) == (list(range(30)), 29)


def test_a_failure_after_the_commit_neither_repeats_nor_deletes_it(spark, path, monkeypatch):
    real = commit._append_to_log

    def unanswered(*arguments):
        real(*arguments)
        raise commit.deltalake(".exceptions").DeltaError("no answer")

    monkeypatch.setattr(commit, "_append_to_log", unanswered)
    write(spark.range(1), path)
    write(spark.range(1, 2), path)
    assert ids(path) == [0, 1]


def test_a_writer_that_is_killed_leaves_nothing_to_see(spark, path):
    write(spark.range(2).coalesce(1), path)
    slow = "spark.range(10, 14, 1, 2).rdd.map(lambda row: time.sleep(60 * (row.id > 12)) or row)"
    with start(f"write(spark.createDataFrame({slow}, 'id long'), 'overwrite')", path) as process:
        while len(data_files(path)) < 2:
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    write(spark.range(2, 3), path)
    assert ids(path) == [0, 1, 2]


@pytest.mark.local_only
def test_the_files_of_a_task_that_died_are_not_committed(make_context, path, tmp_path, monkeypatch):
    class Dying(writing.PartWriter):
        def write(self, batches):
            written = super().write(batches)
            if not os.path.exists(mark):
                os.mkdir(mark)
                os._exit(1)
            return written

    mark, spark = str(tmp_path / "died"), SparkSession(make_context("local[1]"))
    monkeypatch.setattr(writing, "PartWriter", Dying)
    write(spark.range(0, 4, 1, 2), path)
    assert (len(data_files(path)), ids(path), read(spark, path).count()) == (3, [0, 1, 2, 3], 4)
