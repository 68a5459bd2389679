import copy
import pickle

import pytest

from lineal.types import Row

EXPRESSIONS = """
row; row.b; row["b"]; row[-1]; row[:1]; row.count(1); "b" in row; 1 in row; 1 in Row(1);
row == (1, [Row(c=2)], 3); row == Row(z=1, y=[(2,)], x=3); hash(Row(a=1)) == hash((1,)); row + (4,);
row.asDict(); row.asDict(True); Row(); Row("a", "b"); Row("a", "b")(1); Row("a", "a")(1, 2).a;
Row("a")(1, 2); row.nope; row["nope"]; row[9]; Row(1).asDict(); Row(1, a=2); setattr(row, "a", 2);
type(row).__name__; isinstance(row, Row); hasattr(Row(1), "__fields__"); Row("a", "b")(1)["b"];
[setattr(each := Row(1), "__fields__", ["z"]), each]; row["count"]; row.__fields__; str(Row(s="é"))
"""


def outcome(expression, row_class):
    names = {"Row": row_class, "row": row_class(a=1, b=[row_class(c=2)], count=3)}
    try:
        return repr(eval(expression.strip(), names))
    except Exception as error:
        return next(each for each in type(error).__mro__ if each.__module__ == "builtins")


@pytest.mark.parametrize("expression", EXPRESSIONS.split(";"))
def test_a_row_behaves_as_pysparks(expression):
    theirs = pytest.importorskip("pyspark.sql.types").Row
    assert outcome(expression, Row) == outcome(expression, theirs)


@pytest.mark.parametrize("row", [Row(a=1, cls=Row(b=None)), Row("a", "b"), Row()])
def test_a_copy_keeps_the_names(row):
    assert repr(pickle.loads(pickle.dumps(row))) == repr(copy.deepcopy(row)) == repr(row)


def test_rows_are_keys_and_values_of_a_shuffle(sc):
    pairs = sc.parallelize([(Row(k=n % 2, none=None), Row(n=n)) for n in range(4)], 3)
    totals = pairs.reduceByKey(lambda a, b: Row(n=a.n + b.n)).collect()
    assert {key.k: value.n for key, value in totals} == {0: 2, 1: 4}
