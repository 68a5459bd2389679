import array
import dataclasses
import datetime as dt
import sys
from collections import namedtuple
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from lineal.sql import Row
from lineal.sql.errors import PySparkException, PySparkTypeError
from lineal.types import datatypes as t
from lineal.types.packing import array_from

Point = namedtuple("Point", "y x")


@dataclasses.dataclass
class Person:
    name: str
    age: int


@pytest.mark.parametrize(
    ("data", "schema", "types", "rows"),
    [
        ([(1, None), (None, "a")], ["n"], "n:bigint,_2:string", [(1, None), (None, "a")]),
        ([Point(1, 2.0)], None, "y:bigint,x:double", [(1, 2.0)]),
        ([Row("a", "a")(1, "x")], None, "a:bigint,a:string", [(1, "x")]),
        ([Person("a", 1)], None, "age:bigint,name:string", [(1, "a")]),
        (
            [{"b": 1, "a": 2}, {"c": 3}],
            ["x"],
            "x:bigint,b:bigint,c:bigint",
            [(2, 1, None), (None, None, 3)],
        ),
        ([{"b": 1, "a": 2}], "a int, c int", "a:int,c:int", [(2, None)]),
        ([Row(b=1, a=2)], "a int, b int", "a:int,b:int", [(1, 2)]),
        ([(1,), ("a",), (True,)], None, "_1:string", [("1",), ("a",), ("true",)]),
        ([({"a": 1, "b": "x"},)], None, "_1:map<string,string>", [({"a": "1", "b": "x"},)]),
        ([({"a": {"b": 1}},)], None, "_1:map<string,map<string,bigint>>", [({"a": {"b": 1}},)]),
        ([(Row(a=[1]),), (None,)], None, "_1:struct<a:array<bigint>>", [(([1],),), (None,)]),
        ([(array.array("h", [1]),)], None, "_1:array<smallint>", [([1],)]),
        ([(np.int64(1), np.array([0.5]))], None, "_1:bigint,_2:array<double>", [(1, [0.5])]),
        (["a"], t.VarcharType(3), "value:string", [("a",)]),
        ([1, None], "int", "value:int", [(1,), (None,)]),
        ([(Decimal("1.005"),)], "d decimal(4,2)", "d:decimal(4,2)", [(Decimal("1.01"),)]),
        ([(dt.datetime(2020, 1, 2, 3),)], "d date", "d:date", [(dt.date(2020, 1, 2),)]),
        ([(), ()], t.StructType(), "", [(), ()]),
    ],
)
def test_records_in_a_list_or_an_rdd(spark, sc, data, schema, types, rows):
    for source in data, sc.parallelize(data, 2):
        frame = spark.createDataFrame(source, schema)
        assert (frame.schema.simpleString(), frame.collect()) == (f"struct<{types}>", rows)


@pytest.mark.parametrize(
    ("data", "schema", "condition"),
    [
        ([], None, "CANNOT_INFER_EMPTY_SCHEMA"),
        ([1], None, "CANNOT_INFER_SCHEMA_FOR_TYPE"),
        ([([],)], None, "CANNOT_DETERMINE_TYPE"),
        ([(1,), (1.5,)], None, "CANNOT_MERGE_TYPE"),
        ([(1,)], ["a", "b"], "AXIS_LENGTH_MISMATCH"),
        ([1], "a int", "FIELD_DATA_TYPE_UNACCEPTABLE"),
        ([(1,)], "a double", "FIELD_DATA_TYPE_UNACCEPTABLE_WITH_NAME"),
        ([(True,)], "a int", "FIELD_DATA_TYPE_UNACCEPTABLE_WITH_NAME"),
        ([(1, 2)], "a int", "FIELD_STRUCT_LENGTH_MISMATCH"),
        ([(300,)], "a byte", "VALUE_OUT_OF_BOUNDS"),
        ([(2**70,)], None, "VALUE_OUT_OF_BOUNDS"),
        ([(None,)], "a int not null", "FIELD_NOT_NULLABLE_WITH_NAME"),
        ([([(None,)],)], "a array<struct<b: int not null>>", "FIELD_NOT_NULLABLE_WITH_NAME"),
        ([{1: None}], t.MapType(t.LongType(), t.LongType(), False), "FIELD_NOT_NULLABLE_WITH_NAME"),
        (pd.DataFrame({"a": [1.5]}), "a int", "FIELD_DATA_TYPE_UNACCEPTABLE_WITH_NAME"),
        (pd.DataFrame({"a": [None]}), "a int not null", "FIELD_NOT_NULLABLE_WITH_NAME"),
        (pa.table({"a": [{"x": 1}]}), "a struct<y: int>", "FIELD_DATA_TYPE_UNACCEPTABLE_WITH_NAME"),
        (
            pd.period_range("2020", periods=1).to_frame(),
            None,
            "FIELD_DATA_TYPE_UNACCEPTABLE_WITH_NAME",
        ),
        (np.zeros((1, 1, 1)), None, "INVALID_NDARRAY_DIMENSION"),
    ],
)
def test_data_that_does_not_fit_is_refused(spark, data, schema, condition):
    with pytest.raises(PySparkException) as caught:
        spark.createDataFrame(data, schema)
    assert caught.value.getCondition() == condition


def test_a_null_struct_may_have_fields_that_are_not_nullable(spark):
    frame = spark.createDataFrame(
        [(None,), (((1,),),)], "s struct<t: struct<n: int not null> not null>"
    )
    assert frame.select("s.t.n").collect() == [(None,), (1,)]


def test_without_verification_values_are_converted_and_never_lost(spark):
    assert spark.createDataFrame([(1,)], "a double", verifySchema=False).collect() == [(1.0,)]
    with pytest.raises(PySparkTypeError):
        spark.createDataFrame([(1.5,)], "a int", verifySchema=False)


def test_a_pandas_frame_is_taken_as_it_is_now(spark):
    given = pd.DataFrame(
        {
            "n": [1, 2],
            "f": [0.5, None],
            "c": pd.Categorical(["x", None]),
            "i": pd.array([None, 3], "Int16"),
            "mixed": [1, "a"],
            0: [{"a": 1}, None],
        }
    )
    inferred, typed = spark.createDataFrame(given), spark.createDataFrame(given[["n"]], "n long")
    given.loc[0, "n"] = 9
    types = "n:bigint,f:double,c:string,i:smallint,mixed:string,0:struct<a:bigint>"
    assert inferred.schema.simpleString() == f"struct<{types}>"
    assert inferred.collect() == [(1, 0.5, "x", None, "1", (1,)), (2, None, None, 3, "a", None)]
    assert typed.collect() == [(1,), (2,)]


def test_arrow_tables_and_numpy_arrays(spark):
    table = pa.table(
        {
            "a": pa.chunked_array([[1], [2]], pa.uint8()),
            "t": pa.array([0, None], pa.timestamp("ns")),
        }
    )
    assert spark.createDataFrame(table).dtypes == [("a", "smallint"), ("t", "timestamp")]
    assert spark.createDataFrame(table, "x string, y timestamp_ntz").collect() == [
        ("1", dt.datetime(1970, 1, 1)),
        ("2", None),
    ]
    assert spark.createDataFrame(np.array([1, 2])).collect() == [Row(value=1), Row(value=2)]
    assert spark.createDataFrame(np.eye(2, dtype="f4")).dtypes == [("_1", "float"), ("_2", "float")]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([True, None, False] * 5, pa.bool_()),
        (["", None, "é\U0001f600"], pa.string()),
        ([-128, None, 127], pa.int8()),
        ([-(2**63), 2**63 - 1], pa.int64()),
        ([-0.0, None, 1, float("inf")], pa.float64()),
        ([dt.date.min, None, dt.date.max], pa.date32()),
        (
            [dt.datetime.min, None, dt.datetime(2020, 1, 1, tzinfo=dt.timezone.max)],
            pa.timestamp("us", "UTC"),
        ),
        ([], pa.string()),
    ],
)
def test_packed_arrays_are_those_of_arrow(monkeypatch, values, kind):
    expected = pa.array(values, kind)
    monkeypatch.delitem(sys.modules, "pandas")
    monkeypatch.delattr(pa, "array")
    made = array_from(values, kind)
    made.validate(full=True)
    assert made.equals(expected)


def test_a_small_query_does_not_import_pandas(run_script):
    run_script("""
        import datetime, sys
        from lineal.sql import SparkSession

        spark = SparkSession.builder.master("local[1]").getOrCreate()
        rows = [(1, "a", 0.5, datetime.date.today(), [True]), (2, None, None, None, None)]
        assert spark.createDataFrame(rows).where("_1 > 0").collect() == rows
        assert "pandas" not in sys.modules
    """)
