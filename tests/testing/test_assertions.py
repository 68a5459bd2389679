import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

import lineal
from lineal.sql import Row
from lineal.sql.errors import PySparkAssertionError
from lineal.testing import assertDataFrameEqual, assertSchemaEqual
from lineal.types.datatypes import DataType

NAN = float("nan")
SUITE = """
import pytest
from pyspark.errors import AnalysisException, PySparkAssertionError
from pyspark.sql import SparkSession, functions as F
from pyspark.testing import assertDataFrameEqual
from pyspark.testing.utils import assertSchemaEqual

@pytest.fixture(scope="session")
def spark():
    with SparkSession.builder.master("local[1]").appName("tests").getOrCreate() as session:
        yield session

@F.udf("int")
def letters(name):
    return len(name)

def test_a_transformation(spark):
    result = spark.createDataFrame([{"name": "Ada"}]).withColumn("size", letters("name"))
    expected = spark.createDataFrame([("Ada", 3)], "name string, size int")
    assertSchemaEqual(result.schema, expected.schema)
    assertDataFrameEqual(result, expected)

def test_errors(spark):
    with pytest.raises(AnalysisException):
        spark.range(1).select("absent")
    with pytest.raises(PySparkAssertionError):
        assertDataFrameEqual(spark.range(1), spark.range(2))

def test_that_fails(spark):
    assertDataFrameEqual(spark.range(1), spark.range(1, 2))

if __name__ == "__main__":
    raise SystemExit(pytest.main([__file__]))
"""


def failure(*sides, **options):
    with pytest.raises(PySparkAssertionError) as caught:
        assertDataFrameEqual(*sides, **options)
    return caught.value


@pytest.mark.parametrize("command", ["pytest -p lineal.pytest_plugin --lineal", "lineal run"])
def test_a_suite_written_for_pyspark_runs(tmp_path, command):
    (tmp_path / "test_job.py").write_text(SUITE)
    root = str(Path(lineal.__file__).parent.parent)
    done = subprocess.run(
        [sys.executable, "-m", *command.split(), "test_job.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": root, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert "1 failed, 2 passed" in done.stdout, done.stdout + done.stderr
    assert "! Row(id=1)" in done.stdout


def test_the_order_of_rows_counts_only_on_request():
    rows = [Row(n=1), Row(n=None), Row(n=1), Row(n=2)]
    assertDataFrameEqual(rows, rows[::-1])
    failure(rows, rows[::-1], checkRowOrder=True)
    failure(rows, [*rows[1:], Row(n=2)])


def test_numbers_may_be_close_at_any_depth():
    def rows(x):
        return [Row(x, [x], {"k": Row(x)}, Decimal(x))]

    assertDataFrameEqual(rows(1.0), rows(1.000001))
    failure(rows(1.0), rows(1.01))
    assertDataFrameEqual(rows(1.0), rows(1.01), rtol=0.1)
    assertDataFrameEqual(rows(0.0), rows(0.01), atol=0.1)
    assertDataFrameEqual([Row(1.0, "b"), Row(1.000001, "a")], [Row(1.0, "a"), Row(1.000001, "b")])


def test_nan_equals_only_nan_and_a_row_no_shorter_one():
    assertDataFrameEqual([Row(NAN), Row(float("inf"))], [Row(float("inf")), Row(NAN)])
    failure([Row(NAN)], [Row(1.0)])
    failure([Row(1.0)], [Row(float("inf"))])
    failure([Row(1, 2)], [Row(1)])


def test_the_report_marks_only_the_rows_that_differ():
    actual, expected = [Row(n=n) for n in (1, 2, 3, 5)], [Row(n=n) for n in (0, 2, 3)]
    assert str(failure(actual, expected)).splitlines() == [
        "[DIFFERENT_ROWS] Results do not match: ( 50.00000 % )",
        "*** actual ***",
        "! Row(n=1)",
        "  Row(n=2)",
        "  Row(n=3)",
        "! Row(n=5)",
        "*** expected ***",
        "! Row(n=0)",
        "  Row(n=2)",
        "  Row(n=3)",
    ]
    assert "n=2" not in str(failure(actual, expected, showOnlyDiff=True))
    assert "n=5" not in str(failure(actual, expected, maxErrors=1))
    assert failure(actual, expected, includeDiffRows=True).data == [((1,), (0,)), ((5,), None)]


@pytest.mark.parametrize(
    ("row", "schema", "option"),
    [
        (("x", 1), "b string, a int", "ignoreColumnOrder"),
        ((1, "x"), "c int, d string", "ignoreColumnName"),
        ((1.0, "x"), "a double, b string", "ignoreColumnType"),
        ((1, "x"), "a int not null, b string", "ignoreNullable"),
    ],
)
def test_each_option_forgives_its_difference(spark, row, schema, option):
    sides = (
        spark.createDataFrame([(1, "x")], "a int, b string"),
        spark.createDataFrame([row], schema),
    )
    assertDataFrameEqual(*sides, **{option: True})
    assert failure(*sides, **{option: False}).getCondition() == "DIFFERENT_SCHEMA"


def test_pandas_frames_are_compared_too(spark):
    frame = spark.createDataFrame([(1, [1, 2]), (None, None)], "a int, b array<int>")
    assertDataFrameEqual(frame, pd.DataFrame({"a": [None, 1], "b": [None, [1, 2]]}))
    failure(frame.toPandas(), pd.DataFrame({"a": [None, 1], "b": [None, [1, 3]]}))
    assert failure(frame, None).getCondition() == "INVALID_TYPE_DF_EQUALITY_ARG"


def test_a_schema_is_shown_a_field_a_line():
    sides = (DataType.fromDDL(f"id int, s struct<n: decimal(5,{scale})>") for scale in (1, 2))
    with pytest.raises(PySparkAssertionError) as caught:
        assertSchemaEqual(*sides)
    assert str(caught.value).splitlines()[3:] == [
        "  'id': int",
        "  's': struct",
        "-   'n': decimal(5,1)",
        "+   'n': decimal(5,2)",
    ]
