import pytest

from lineal.types import datatypes as t
from lineal.types.ddl import as_schema, parse_ddl

DDL = (
    "a INT NOT NULL, `b ``c`: map<varchar(3), array<DEC(5,2)>>, s struct<at timestamp_ntz, n: long>"
)


def built_with(types):
    inner = types.StructType().add("at", types.TimestampNTZType()).add("n", types.LongType())
    prices = types.MapType(types.StringType(), types.ArrayType(types.DecimalType(5, 2)))
    first = types.StructField("a", types.IntegerType(), False)
    return types.StructType([first]).add("b `c", prices).add("s", inner)


def test_ddl_gives_the_schema():
    assert parse_ddl(DDL) == built_with(t)
    assert parse_ddl("decimal") == t.DecimalType(10, 0)
    assert parse_ddl("int int, interval date").names == ["int", "interval"]


def test_types_print_as_pysparks_and_its_schemas_are_accepted():
    ours, theirs = built_with(t), built_with(pytest.importorskip("pyspark.sql.types"))
    assert (repr(ours), ours.json()) == (repr(theirs), theirs.json())
    assert ours.simpleString() == theirs.simpleString()
    assert as_schema(theirs) == ours


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a integr", "expected a type but found 'integr'"),
        ("a array<int", "expected '>' but found the end"),
        ("a int b int", "expected the end"),
        ("a decimal(39,0)", "precision <= 38"),
        ("a int, a int", "'a' twice"),
        ("int", "a schema is a StructType"),
        ("a " + "array<" * 5000, "nested more than 100"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_schema_is_explained(text, message):
    with pytest.raises((ValueError, TypeError), match=message):
        as_schema(text)
