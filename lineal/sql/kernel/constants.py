"""Computing constants in the driver, with the same code that a task would run."""

from collections.abc import Sequence

import pyarrow as pa

from lineal.sql.kernel.codegen import Query
from lineal.sql.kernel.expressions import Coder
from lineal.sql.kernel.types import retype
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.types import NESTED
from lineal.types import datatypes as t


def evaluate_rows(rows: Sequence[Sequence[Expr]]) -> pa.Table:
    """Rows of expressions without references, in the kernel's types."""
    from lineal.sql.kernel.running import run  # most small queries never load the kernel here

    coder = Coder()
    text = "VALUES " + ", ".join([f"({coder.listed(row)})" for row in rows])
    query = Query(text, [], [each.type for each in rows[0]], coder.functions)
    return pa.Table.from_batches(list(run(query, [])))


def evaluate(expressions: Sequence[Expr]) -> list[Literal]:
    """Constants whose types `has_literals`."""
    wanted = [each for each in expressions if not isinstance(each, Literal)]
    columns = iter(evaluate_rows([wanted]).columns if wanted else ())
    return [
        each if isinstance(each, Literal) else Literal(held_values(next(columns))[0], each.type)
        for each in expressions
    ]


def has_literals(kind: t.DataType) -> bool:
    return not isinstance(kind, (*NESTED, t.CalendarIntervalType))


def held_values(array: pa.Array | pa.ChunkedArray) -> list[object]:
    """The values of an array as `Literal` holds them."""
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_temporal(array.type):
        array = retype(array, pa.int32() if array.type.bit_width == 32 else pa.int64())
    return array.to_pylist()  # type: ignore[no-any-return]
