"""`GroupedData`, which `groupBy`, `cube` and `rollup` give."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from lineal.sql.column import Column, as_column, as_columns, as_value
from lineal.sql.errors import AnalysisException, UnsupportedOperationException
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans.types import NESTED, STRING
from lineal.sql.python import methods as python
from lineal.sql.rewrites.pivoting import Pivot, pivot
from lineal.types.datatypes import NumericType
from lineal.unsupported import NO_STREAMS, Unsupported

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame

_SHORT_NAMES = {"mean": "avg", "average": "avg", "std": "stddev", "size": "count"}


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
        self._pivot: Pivot | None = None

    def agg(self, *exprs: Column | Mapping[str, str]) -> DataFrame:
        """The keys and some aggregates of each group. A dict maps columns to names of functions."""
        if len(exprs) == 1 and isinstance(exprs[0], Mapping):
            pairs = exprs[0].items()
            return self._aggregated(
                [s.apply(_SHORT_NAMES.get(f.lower(), f), as_column(c)) for c, f in pairs]
            )
        return self._aggregated(as_columns(exprs))

    def count(self) -> DataFrame:
        """The number of rows in each group."""
        return self._aggregated([s.Alias(s.apply("count", s.Star()), ("count",))])

    sum, min, max, avg = map(_of_numbers, ("sum", "min", "max", "avg"))
    mean = avg
    apply = python.apply
    applyInArrow = python.applyInArrow
    applyInPandas = python.applyInPandas
    cogroup = python.cogroup
    applyInPandasWithState = Unsupported(NO_STREAMS)
    transformWithState = Unsupported(NO_STREAMS)
    transformWithStateInPandas = Unsupported(NO_STREAMS)

    def pivot(self, pivot_col: str, values: Sequence[Any] | None = None) -> GroupedData:
        """With a column of aggregates for each value of a column. Finding them takes a job."""
        if self._pivot or self._sets is not None:
            raise UnsupportedOperationException("pivot is supported once, and only after groupBy")
        column = Column(as_column(pivot_col))
        if values is None:
            column, values = self._values_of(column)
        made = GroupedData(self._frame, self._keys)
        made._pivot = Pivot(column._syntax, [as_value(x) for x in values], (), self._keys)
        return made

    def _values_of(self, column: Column) -> tuple[Column, list[Any]]:
        """What to pivot on, and its values. Those of a container are told apart as text."""
        key = "spark.sql.pivotMaxValues"
        most = int(self._frame.sparkSession.conf.get(key, "10000") or 0)
        found = self._frame.select(column).distinct().orderBy(1).limit(most + 1)
        if isinstance(found._plan.output[0].type, NESTED):
            column, found = column.cast(STRING), found.select(found[0].cast(STRING))
        if len(rows := found.collect()) > most:
            raise AnalysisException(f"The column to pivot on has over {most} values; see {key}")
        return column, [row[0] for row in rows]

    def __repr__(self) -> str:
        keys, columns = s.listed(self._keys), ", ".join(map(": ".join, self._frame.dtypes))
        kind = "Pivot" if self._pivot else "GroupBy" if self._sets is None else "GroupingSets"
        return f"GroupedData[grouping expressions: [{keys}], value: [{columns}], type: {kind}]"

    def _aggregated(self, values: Sequence[s.Syntax]) -> DataFrame:
        frame, keys = self._frame, self._keys
        if self._pivot:
            return frame._next(pivot(frame._node, self._pivot._replace(aggregates=values)))
        return frame._next(parsed.Aggregate(frame._node, [*keys, *values], keys, self._sets))
