"""The methods of `DataFrame` that bring rows together: joins, groups and sets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lineal.sql.column import Column, as_columns, flattened
from lineal.sql.errors import AnalysisException, PySparkTypeError
from lineal.sql.group import GroupedData
from lineal.sql.plans import grouping_sets, parsed
from lineal.sql.plans import syntax as s

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame

_KINDS = {"inner": "inner", "cross": "cross", "semi": "semi", "anti": "anti", "outer": "full"}
_KINDS |= {side + word: side for side in ("left", "right", "full") for word in ("", "outer")}
_KINDS |= {"leftsemi": "semi", "leftanti": "anti"}


def join(self: DataFrame, other: DataFrame, on: Any = None, how: str | None = None) -> DataFrame:
    """Its rows with those of another, where a condition holds or some columns are equal."""
    return self._next(_joined(self, other, on, how))


def lateralJoin(
    self: DataFrame, other: DataFrame, on: Column | None = None, how: str | None = None
) -> DataFrame:
    """As `join`, where the other may use each row's columns through `Column.outer`."""
    return self._next(replace(_joined(self, other, on, how), lateral=True))


def _joined(frame: DataFrame, other: DataFrame, on: Any, how: str | None) -> parsed.Join:
    kind = _KINDS.get((how or "inner").lower().replace("_", ""))
    if kind is None:
        raise AnalysisException(
            f"[UNSUPPORTED_JOIN_TYPE] {how!r} is not one of {', '.join(_KINDS)}"
        )
    parts = () if on is None else flattened((on,))
    if all(isinstance(each, str) for each in parts):
        return parsed.Join(frame._node, frame._other(other), kind, using=parts)
    if not all(isinstance(each, Column) for each in parts):
        raise PySparkTypeError(f"`on` is names or conditions, and not both: {on!r}")
    condition = s.apply("and", *as_columns(parts)) if parts[1:] else parts[0]._syntax
    return parsed.Join(frame._node, frame._other(other), kind, condition)


def crossJoin(self: DataFrame, other: DataFrame) -> DataFrame:
    """Each of its rows with each of another's."""
    return self.join(other, how="cross")


def scalar(self: DataFrame) -> Column:
    """Its one value, as a subquery. It must have one column, and at most one row."""
    return Column(s.Nested("scalar", self._node))


def exists(self: DataFrame) -> Column:
    """Whether it has any row, as a subquery."""
    return Column(s.Nested("exists", self._node))


def keys_of(frame: DataFrame, cols: tuple[Any, ...]) -> list[s.Syntax]:
    """Columns, names, or positions from 1."""

    def numbered(place: int) -> Column:
        if not 0 < abs(place) <= len(frame.columns):
            raise AnalysisException(f"There is no column number {place}; they count from 1")
        return frame[place - 1] if place > 0 else frame[-place - 1].desc()  # type: ignore[no-any-return]

    return as_columns(tuple(numbered(x) if isinstance(x, int) else x for x in flattened(cols)))


def groupBy(self: DataFrame, *cols: Any) -> GroupedData:
    """Its rows in groups that agree on some columns."""
    return GroupedData(self, keys_of(self, cols))


def rollup(self: DataFrame, *cols: Any) -> GroupedData:
    """As `groupBy`, and also by all but the last column, and so on down to none."""
    keys = keys_of(self, cols)
    return GroupedData(self, keys, grouping_sets.rollup(len(keys)))


def cube(self: DataFrame, *cols: Any) -> GroupedData:
    """As `groupBy`, by every subset of the columns."""
    keys = keys_of(self, cols)
    return GroupedData(self, keys, grouping_sets.cube(len(keys)))


def groupingSets(self: DataFrame, groupingSets: Sequence[Sequence[Any]], *cols: Any) -> GroupedData:
    """As `groupBy`, by each of some subsets of the columns."""
    keys = keys_of(self, cols)
    names = self.select([Column(each) for each in keys]).columns
    sets = [self.select(list(each)).columns for each in groupingSets]
    if strays := [name for each in sets for name in each if name not in names]:
        raise AnalysisException(f"`{strays[0]}` is in a grouping set, but not among {names}")
    return GroupedData(self, keys, [[names.index(name) for name in each] for each in sets])


def agg(self: DataFrame, *exprs: Any) -> DataFrame:
    """Some aggregates of all its rows."""
    return self.groupBy().agg(*exprs)


def distinct(self: DataFrame) -> DataFrame:
    """Each different row once."""
    return self._next(parsed.Distinct(self._node))


def dropDuplicates(self: DataFrame, subset: Sequence[str] | None = None) -> DataFrame:
    """One row, the first, for each different value of some columns or of all."""
    if isinstance(subset, str):
        raise PySparkTypeError(f"[NOT_LIST_OR_TUPLE] subset is a list of names, as in [{subset!r}]")
    keys = None if subset is None else [s.Name((each,)) for each in subset]
    return self._next(parsed.Distinct(self._node, keys))


def _with(frame: DataFrame, other: DataFrame, kind: str, once: bool) -> DataFrame:
    return frame._next(parsed.SetOperation(frame._node, frame._other(other), kind, once))


def union(self: DataFrame, other: DataFrame) -> DataFrame:
    """Its rows and then another's, whose columns are matched by position."""
    return _with(self, other, "union", once=False)


def intersect(self: DataFrame, other: DataFrame) -> DataFrame:
    """The different rows that another has too."""
    return _with(self, other, "intersect", once=True)


def intersectAll(self: DataFrame, other: DataFrame) -> DataFrame:
    """Each row as often as both have it."""
    return _with(self, other, "intersect", once=False)


def subtract(self: DataFrame, other: DataFrame) -> DataFrame:
    """The different rows that another does not have."""
    return _with(self, other, "except", once=True)


def exceptAll(self: DataFrame, other: DataFrame) -> DataFrame:
    """Each row as many more times as it has it than another does."""
    return _with(self, other, "except", once=False)
