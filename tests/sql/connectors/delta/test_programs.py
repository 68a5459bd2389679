"""Whole programs, as they are written for delta-spark, and tables in the catalog or in S3."""

import deltalake
import pytest

from lineal.sql import SparkSession
from lineal.sql.connectors.delta.errors import DeltaInvariantViolationException
from lineal.sql.connectors.delta.table import DeltaTable
from lineal.sql.errors import AnalysisException, ArithmeticException
from tests.io.stores.conftest import _no_cloud_metadata, s3, s3_client, s3_endpoint  # noqa: F401
from tests.sql.connectors.delta.tables import by_library, read, rows_of, write

RUN = ["-m", "lineal", "run"]
START = """
import pyspark
from delta import *
from delta.exceptions import ConcurrentAppendException
from delta.tables import DeltaTable
builder = (
    pyspark.sql.SparkSession.builder.enableHiveSupport()
    .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
)
spark = configure_spark_with_delta_pip(builder).getOrCreate()
"""


def test_a_later_program_finds_the_tables(run_script, tmp_path):
    (tmp_path / "delta").mkdir()
    first = """
spark.range(3).write.format("delta").saveAsTable("managed")
spark.range(2).write.format("delta").option("path", "delta/outside").saveAsTable("outside")
"""
    second = """
DeltaTable.forName(spark, "managed").delete("managed.id = 0")
spark.sql("INSERT INTO outside SELECT * FROM managed")
print(spark.table("outside").count(), spark.read.option("versionAsOf", 0).table("managed").count())
spark.sql("DROP TABLE managed")
spark.sql("DROP TABLE outside")
"""
    run_script(START + first, via=RUN)
    assert run_script(START + second, via=RUN).stdout == "4 3\n"
    assert by_library(tmp_path / "delta/outside") == [(0,), (1,), (1,), (2,)]
    assert not (tmp_path / "spark-warehouse/managed").exists()


def test_a_module_of_the_programs_own_may_be_called_delta(run_script, tmp_path):
    (tmp_path / "delta.py").write_text("STEP = 5")
    assert run_script("import delta; print(delta.STEP)", via=RUN).stdout == "5\n"


def test_statements(make_context, tmp_path):
    spark = SparkSession(make_context(conf={"spark.sql.warehouse.dir": str(tmp_path)}))
    sql, path = spark.sql, tmp_path / "t"
    with pytest.raises(ArithmeticException):
        sql("CREATE TABLE t USING delta AS SELECT 1 / (id - 1) AS n FROM range(2)")
    sql(
        "CREATE TABLE t (p string, n int NOT NULL) USING delta PARTITIONED BY (p) TBLPROPERTIES ('delta.checkpointInterval' = '5')"
    )
    assert deltalake.DeltaTable(path).metadata().configuration == {"delta.checkpointInterval": "5"}
    sql("INSERT INTO t VALUES ('a', 1), ('b', 2)")
    with pytest.raises(DeltaInvariantViolationException):
        sql("INSERT INTO t VALUES ('a', null)")
    wider = sql("SELECT 3 n, 'c' p, true more").write.format("delta")
    with pytest.raises(AnalysisException, match="mergeSchema"):
        wider.mode("overwrite").saveAsTable("t")
    wider.mode("append").option("mergeSchema", True).saveAsTable("t")
    sql("INSERT INTO t VALUES ('d', 4, false)")
    expected = [("a", 1, None), ("b", 2, None), ("c", 3, True), ("d", 4, False)]
    assert rows_of(spark.table("t")) == rows_of(sql(f"SELECT * FROM delta.`{path}`")) == expected
    sql("CREATE OR REPLACE TABLE t USING delta AS SELECT n * 10 AS m FROM t")
    sql(f"CREATE TABLE u USING delta LOCATION '{path}'")
    assert rows_of(spark.table("u")) == by_library(path) == [(10,), (20,), (30,), (40,)]
    sql("INSERT OVERWRITE u VALUES (7)")
    assert rows_of(spark.table("t")) == [(7,)]
    sql("TRUNCATE TABLE t")
    assert spark.table("u").count() == 0


def test_a_table_in_s3(spark, s3):  # noqa: F811
    bucket, settings = s3
    for key, value in settings.items():
        spark.conf.set(key, value)
    path = f"{bucket}/a table"
    write(spark.sql("VALUES (1, 'a:b'), (2, 'a:b'), (3, 'é') AS t(n, p)"), path, "error", ["p"])
    DeltaTable.forPath(spark, path).update("n = 2", {"n": "20"})
    assert rows_of(read(spark, path)) == [(1, "a:b"), (20, "a:b"), (3, "é")]
    assert read(spark, path, versionAsOf=0).where("n = 2").count() == 1
