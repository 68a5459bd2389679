"""`GroupedData`, which `groupBy`, `cube` and `rollup` give."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from lineal.sql.column import Column, as_column, as_columns
from lineal.sql.errors import AnalysisException
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.types.datatypes import NumericType

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame


def _of_numbers(name: str) -> Callable[..., DataFrame]:
    def method(self: GroupedData, *cols: str) -> DataFrame:
        frame = self._frame
        columns = (frame.select(*cols) if cols else frame)._plan.output
        numeric = [each for each in columns if isinstance(each.type, NumericType)]
        if cols and len(numeric) < len(columns):
            raise AnalysisException(
                f"{name}() needs numeric columns, which {list(cols)} are not all"
            )
        chosen = as_columns(cols) or [s.Pinned(frame._plan, each) for each in numeric]
        return self._aggregated([s.apply(name, each) for each in chosen])

    method.__doc__ = f"The {name} of some numeric columns, or of all, for each group."
    return method


class GroupedData:
    """A DataFrame's rows in groups.

    >>> spark.range(5).groupBy().sum().collect()
    [Row(sum(id)=10)]
    """

    def __init__(
        self,
        frame: DataFrame,
        keys: Sequence[s.Syntax],
        sets: Sequence[Sequence[int]] | None = None,
    ) -> None:
        self._frame, self._keys, self._sets = frame, keys, sets

    def agg(self, *exprs: Column | Mapping[str, str]) -> DataFrame:
        """The keys and some aggregates of each group. A dict maps columns to names of functions."""
        if len(exprs) == 1 and isinstance(exprs[0], Mapping):
            pairs = exprs[0].items()
            return self._aggregated(
                [s.apply({"mean": "avg"}.get(f, f), as_column(c)) for c, f in pairs]
            )
        return self._aggregated(as_columns(exprs))

    def count(self) -> DataFrame:
        """The number of rows in each group."""
        return self._aggregated([s.Alias(s.apply("count", s.Star()), ("count",))])

    sum, min, max, avg = map(_of_numbers, ("sum", "min", "max", "avg"))
    mean = avg

    def _aggregated(self, values: Sequence[s.Syntax]) -> DataFrame:
        frame, keys = self._frame, self._keys
        return frame._next(parsed.Aggregate(frame._node, [*keys, *values], keys, self._sets))
