import math
import operator
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

COMPARE = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
COMPARE |= {">": operator.gt, ">=": operator.ge}
FLOATS = [-1.5, -0.0, 0.0, 2.0, math.inf, math.nan]
DECIMALS = [Decimal("-0.5"), Decimal("1.0"), Decimal("1.1")]
MOMENTS = [datetime(1969, 1, 1), datetime(2024, 1, 2, 3)]
# A type, the values of a column, and the values to compare them with.
CASES = [
    (pa.int8(), [-2, 0, 1, 127], [-2, -1.5, 0, 0.5, 1000]),
    (pa.float32(), FLOATS, [*FLOATS, 1]),
    (pa.decimal128(3, 1), DECIMALS, [*DECIMALS, Decimal("1.05"), 1, 5000]),
    (pa.string(), ["", "a", "b", "é"], ["", "a", "az", "é"]),
    (pa.timestamp("ms"), MOMENTS, MOMENTS),
    (pa.bool_(), [False, True], [False, True]),
]


def sql_order(value):
    return (True, 0) if value != value else (False, value)


@settings(max_examples=600)
@given(st.data(), st.sampled_from(CASES), st.sampled_from(list(COMPARE)))
def test_a_filter_keeps_the_rows_that_sql_would(read, data, case, name):
    kind, stored, literals = case
    values = data.draw(st.lists(st.sampled_from([None, *stored]), min_size=1, max_size=6))
    literal = data.draw(st.sampled_from(literals))
    pq.write_table(pa.table({"n": range(len(values)), "v": pa.array(values, kind)}), "a", 2)
    expected = [
        (n,)
        for n, value in enumerate(values)
        if value is not None and COMPARE[name](sql_order(value), sql_order(literal))
    ]
    assert read("parquet", "a", columns=["n"], filter=[("v", name, literal)]) == expected


@pytest.fixture
def ids(put, read):
    put("a.csv", "1,a,2024-01-01\n2,,2024-02-01\n3,c,2024-03-01\n")
    schema = "id int, s string, day date"
    return lambda where: [row.id for row in read("csv", "a.csv", schema, ["id"], where)]


def test_sets_nulls_dates_and_alternatives(ids):
    assert ids([("s", "in", {"a", "z"})]) == [1]
    assert ids([("s", "not in", ["a"])]) == [3]
    assert ids(("s", "=", None)) == [2]
    assert ids([("s", "!=", None), ("day", ">", "2024-01-15")]) == [3]
    assert ids([[("id", "=", 1)], [("day", "=", date(2024, 3, 1))]]) == [1, 3]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("id > 1", "list of conditions"),
        ([("nope", "=", 1)], "no column 'nope'"),
        ([("id", "like", 1)], "unknown operator"),
        ([("s", "in", "abc")], "needs a list"),
        ([("s", "=", 1)], "1 is no string"),
        ([("day", "=", "soon")], "no date"),
    ],
)
def test_a_filter_that_makes_no_sense_is_refused(ids, where, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ids(where)
