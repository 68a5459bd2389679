"""`spark.tvf`: the functions that make a table."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lineal.sql.column import Column, as_columns
from lineal.sql.plans import parsed
from lineal.sql.plans.syntax import Apply
from lineal.unsupported import Unsupported

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.state import SessionState


def _table_of(name: str) -> Callable[..., DataFrame]:
    def method(self: TableValuedFunction, *cols: Column, **named: Column) -> DataFrame:
        call = Apply(name, as_columns((*cols, *named.values())))
        return self._state.frame(parsed.TableFunction(call))

    method.__doc__ = f"The rows that the function `{name}` makes."
    return method


class TableValuedFunction:
    def __init__(self, state: SessionState) -> None:
        self._state = state

    def range(self, *args: Any, **kwargs: Any) -> DataFrame:
        """As `SparkSession.range`."""
        return self._state.session.range(*args, **kwargs)

    explode, explode_outer = map(_table_of, ("explode", "explode_outer"))
    posexplode, posexplode_outer = map(_table_of, ("posexplode", "posexplode_outer"))
    inline, inline_outer = map(_table_of, ("inline", "inline_outer"))
    json_tuple, stack = map(_table_of, ("json_tuple", "stack"))

    collations = Unsupported("strings compare only by their bytes")
    python_worker_logs = Unsupported("workers print to the driver's terminal")
    sql_keywords = Unsupported("the parser has no such list")
    variant_explode = Unsupported("there is no variant type. Use from_json and explode")
    variant_explode_outer = Unsupported("there is no variant type. Use from_json and explode_outer")
