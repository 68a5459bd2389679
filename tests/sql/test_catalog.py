"""What one program leaves in the warehouse for the next, or for another that is running."""

import shutil
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lineal.errors import UnsupportedError
from lineal.sql import SparkSession, errors
from lineal.sql.datasource import DataSource

FIXTURE = Path(__file__).with_name("fixtures") / "warehouse-v1"
START = """
import os, signal, sys
from lineal.sql import SparkSession
spark = SparkSession.builder.master("local").enableHiveSupport().getOrCreate()
"""


@pytest.fixture
def program(sc, tmp_path, monkeypatch):
    """A session that shares no memory with any other."""
    monkeypatch.chdir(tmp_path)

    def start(kind=None):
        spark = SparkSession(sc)
        if kind:
            spark.conf.set("spark.sql.catalogImplementation", kind)
        return spark

    yield start
    SparkSession._active = None


def rows(spark, query):
    return sorted(map(tuple, spark.sql(query).collect()))


def names(spark, database="default"):
    return [each.name for each in spark.catalog.listTables(database)]


def test_the_next_program_has_all_that_a_table_was_given(program, run_script):
    run_script(
        START
        + textwrap.dedent("""
        spark.sql("CREATE DATABASE shop"), spark.sql("CREATE DATABASE empty")
        spark.sql('''CREATE TABLE shop.sales (n DECIMAL(5,2) COMMENT 'é', day STRING) USING csv
            OPTIONS (sep '|') PARTITIONED BY (day) COMMENT 'sold' TBLPROPERTIES ('a'='b')''')
        spark.sql("INSERT INTO shop.sales VALUES (1.5, '007')")
        spark.range(3).write.bucketBy(2, "id").saveAsTable("ids", path="outside")
        """)
    )
    spark = program("hive")
    assert rows(spark, "SHOW DATABASES") == [("default",), ("empty",), ("shop",)]
    spark.sql("SELECT 2, 'x'").write.insertInto("shop.sales")
    assert rows(spark, "SELECT string(n), day FROM shop.sales") == [("1.50", "007"), ("2.00", "x")]
    described = {x[0]: x[1:] for x in spark.sql("DESCRIBE EXTENDED shop.sales").collect()}
    assert (described["n"], described["Comment"][0]) == (("decimal(5,2)", "é"), "sold")
    assert spark.catalog.listColumns("ids")[0].isBucket and spark.table("ids").count() == 3
    spark.sql("DROP DATABASE shop CASCADE"), spark.sql("DROP TABLE ids")
    assert rows(later := program("hive"), "SHOW DATABASES") == [("default",), ("empty",)]
    assert not names(later) and later.read.parquet("outside").count() == 3


def test_without_hive_only_a_managed_table_lasts_and_only_with_its_directory(program):
    def script(spark):
        spark.sql("CREATE DATABASE d")
        spark.sql("CREATE TABLE outer_one (a INT) LOCATION 'outside'")
        spark.range(2).write.saveAsTable("d.t")

    script(program())
    assert (names(spark := program()), rows(spark, "TABLE d.t")) == ([], [(0,), (1,)])
    assert not program("in-memory").catalog.databaseExists("d")
    shutil.rmtree("spark-warehouse/d.db/t")
    script(program())
    program("in-memory").range(1).write.saveAsTable("brief")
    assert names(program("hive")) == []


@pytest.mark.parametrize(
    "first", ["SELECT 1", "DROP TABLE IF EXISTS d.t", "DROP DATABASE IF EXISTS d"]
)
def test_a_script_for_spark_without_hive_may_attach_an_earlier_tables_files(program, first):
    (spark := program()).sql("CREATE DATABASE d")
    spark.range(3).write.saveAsTable("d.t")
    for _ in range(2):
        (spark := program()).sql(first)
        spark.sql("CREATE DATABASE d")
        spark.sql("CREATE TABLE d.t USING parquet LOCATION 'spark-warehouse/d.db/t'")
        assert spark.table("d.t").count() == 3
        spark.sql("DROP TABLE d.t")


def test_an_earlier_table_that_is_dropped_makes_way_for_a_new_one(program):
    for n in (3, 2, 1):
        (spark := program()).sql("DROP TABLE IF EXISTS t")
        assert not names(program())
        spark.range(n).write.saveAsTable("t")
        assert program().table("t").count() == n
    Path("spark-warehouse/t.deleted/left by a kill").mkdir(parents=True)
    program().sql("DROP TABLE t")
    assert not list(Path("spark-warehouse").glob("t*"))


def test_dropping_ones_own_external_table_spares_anothers_of_that_name(program):
    (spark := program()).sql("CREATE TABLE t (a INT) LOCATION 'outside'")
    program().range(2).write.saveAsTable("t")
    spark.sql("DROP TABLE t")
    assert program().table("t").count() == 2


def test_a_dynamic_overwrite_of_an_external_table_keeps_the_other_partitions(program):
    (spark := program()).conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
    for values in ("(1, 'a'), (2, 'b')", "(3, 'b')"):
        writer = spark.sql(f"SELECT * FROM VALUES {values} v(n, p)").write.partitionBy("p")
        writer.saveAsTable("t", mode="overwrite", path="outside")
    assert rows(spark, "TABLE t") == [(1, "a"), (3, "b")]


def test_a_kill_before_an_empty_table_is_replaced_leaves_its_columns(program, run_script):
    program().sql("CREATE TABLE t (a INT)")
    killed = """
        from lineal.io.commit import Output
        Output.publish = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        spark.range(7).write.saveAsTable("t", mode="overwrite")
        """
    assert run_script(START + textwrap.dedent(killed), check=False).returncode == -signal.SIGKILL
    assert program().table("t").columns == ["a"]


def test_a_program_that_moves_keeps_its_warehouse(program, monkeypatch, tmp_path):
    (spark := program()).range(2).write.saveAsTable("t")
    monkeypatch.chdir(tmp_path.parent)
    assert spark.table("t").count() == 2


def test_a_running_program_follows_anothers_changes(program):
    one, other = program(), program()
    one.range(2).write.saveAsTable("t")
    old = other.table("t")
    one.sql("INSERT INTO t VALUES (5)")
    assert old.count() == 3
    one.sql("SELECT 'x' s").write.saveAsTable("t", "json", "overwrite")
    assert rows(other, "TABLE t") == [("x",)]
    with pytest.raises(errors.AnalysisException, match="other columns"):
        old.count()
    one.sql("DROP TABLE t")
    assert not other.catalog.tableExists("t")


def test_programs_at_once_make_a_table_once_and_lose_no_row(program, tmp_path):
    (tmp_path / "script.py").write_text(
        START
        + textwrap.dedent("""
        me = int(sys.argv[1])
        for n in range(12):
            spark.sql(f"SELECT {me} who, {n} n").write.saveAsTable("log", mode="append")
            try:
                spark.sql(f"CREATE TABLE t{n} AS SELECT {me} who")
                print(n, me)
            except Exception as error:
                assert "TABLE_OR_VIEW_ALREADY_EXISTS" in str(error), error
            spark.sql(f"SELECT {me} c{me}").write.saveAsTable("last", mode="overwrite")
        """)
    )
    run = lambda me: subprocess.check_output([sys.executable, "script.py", str(me)], text=True)  # noqa: E731
    with ThreadPoolExecutor() as threads:
        made = [
            tuple(map(int, x.split()))
            for out in threads.map(run, range(3))
            for x in out.splitlines()
        ]
    spark = program()
    assert rows(spark, "TABLE log") == [(me, n) for me in range(3) for n in range(12)]
    assert sorted(made) == [(n, spark.table(f"t{n}").first().who) for n in range(12)]
    [last] = spark.table("last").collect()
    assert last.asDict() == {f"c{last[0]}": last[0]}


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(("method", "new"), [("Output.publish", False), ("Ledger.record", True)])
def test_a_killed_program_leaves_the_old_table_or_the_new(program, run_script, exists, method, new):
    if exists:
        program().range(1).write.saveAsTable("t")
    killed = f"""
        from lineal.io.commit import Output
        from lineal.sql.tables.ledger import Ledger
        {method} = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        spark.sql("SELECT 'x' s").write.saveAsTable("t", "json", "overwrite")
        """
    assert run_script(START + textwrap.dedent(killed), check=False).returncode == -signal.SIGKILL
    spark = program()
    if new or exists:
        assert rows(spark, "TABLE t") == [("x",) if new else (0,)]
        spark.sql("INSERT OVERWRITE t VALUES (7)")
        assert rows(program(), "TABLE t") == [("7",) if new else (7,)]
    else:
        assert not names(spark)
        spark.range(1).write.saveAsTable("t")


def test_a_warehouse_of_version_1_opens_wherever_it_is_moved(program):
    shutil.copytree(FIXTURE, "spark-warehouse")
    spark = program("hive")
    assert rows(spark, "SHOW DATABASES") == [("default",), ("empty",), ("shop",)]
    assert rows(spark, "SELECT string(n), day FROM shop.sales") == [("1.50", "007")]
    assert spark.catalog.getTableProperties("shop.sales") == {"a": "b"}
    assert rows(spark, "TABLE ids") == [(0,), (1,), (2,)]
    assert spark.catalog.listColumns("ids")[0].isBucket


@pytest.mark.parametrize(
    ("content", "message"), [("{", "t.json is damaged"), ('{"version": 2}', "later lineal")]
)
def test_a_catalog_file_that_cannot_be_read_is_named_and_kept(program, content, message):
    program().range(1).write.saveAsTable("t")
    (file := Path("spark-warehouse/.catalog/default/t.json")).write_text(content)
    for statement in ("TABLE t", "CREATE TABLE t (a INT)", "DROP TABLE t"):
        with pytest.raises(errors.AnalysisException, match=message):
            program().sql(statement)
    assert file.read_text() == content


@pytest.mark.parametrize("option", ["password 'shh'", "url 'x://me:shh@db'", "url 'x?pwd=shh'"])
def test_no_secret_is_stored(program, option):
    spark = program("hive")
    spark.dataSource.register(type("Mine", (DataSource,), {"schema": lambda self: "a int"}))
    with pytest.raises(errors.AnalysisException, match="holds a secret") as caught:
        spark.sql(f"CREATE TABLE t USING mine OPTIONS ({option})")
    assert "shh" not in str(caught.value) and not list(Path().rglob("*.json"))


def test_a_lasting_catalog_in_a_store_is_refused(program):
    (spark := program("hive")).conf.set("spark.sql.warehouse.dir", "s3a://bucket/warehouse")
    with pytest.raises(UnsupportedError, match="file locks"):
        spark.catalog.listTables()
