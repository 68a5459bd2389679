"""What existing programs do out of habit, and Spark lets pass."""

import pytest

from lineal.errors import UnsupportedError
from lineal.sql import functions as F
from lineal.sql import types as T


@pytest.mark.parametrize("source", ["parquet", "orc", "json", "csv", "com.databricks.spark.csv"])
def test_options_of_other_formats_are_ignored(spark, tmp_path, source):
    frame, path = spark.createDataFrame([(1, "x")], "a long, b string"), str(tmp_path / "out")
    options = {"header": True, "inferSchema": True, "mergeSchema": True}
    frame.write.save(path, source, overwriteSchema=True, **options)
    found = spark.read.load(path, source, **options)
    assert found.columns == ["a", "b"]
    assert found.collect() == frame.collect()


def test_a_table_ignores_them_too(spark, tmp_path):
    options = {"header": True, "overwriteSchema": True, "path": str(tmp_path / "t")}
    spark.range(2).write.saveAsTable("habits", mode="overwrite", **options)
    spark.range(1).write.saveAsTable("habits", mode="append", mergeSchema=True)
    assert spark.table("habits").count() == 3
    spark.sql("DROP TABLE habits")


def test_a_misspelt_option_is_refused(spark, tmp_path):
    with pytest.raises(UnsupportedError, match="heder"):
        spark.range(1).write.option("heder", True).csv(str(tmp_path / "out"))


def test_types_can_be_imported_from_functions():
    assert F.StringType is T.StringType
    assert F.ArrayType is T.ArrayType
    assert "StringType" not in F.__all__
