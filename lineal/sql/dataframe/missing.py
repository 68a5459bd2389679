"""The methods of `DataFrame` for missing values, and `df.na`. NaN counts as missing."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import add
from typing import TYPE_CHECKING, Any

from lineal.sql.column import Column, as_column, call
from lineal.sql.errors import PySparkTypeError, PySparkValueError, UnsupportedOperationException
from lineal.sql.functions import lit
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Attribute
from lineal.types import datatypes as t

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame

Subset = str | Sequence[str] | None
_NOT_GIVEN: Any = object()


def _family(value: Any) -> type[t.DataType]:
    """The types of the columns that a value may go into."""
    if not isinstance(value, bool | int | float | str):
        raise PySparkTypeError(
            f"[NOT_EXPECTED_TYPE] A bool, a number or a string is needed, not {value!r:.80}"
        )
    if isinstance(value, str):
        return t.StringType
    return t.BooleanType if isinstance(value, bool) else t.NumericType


def _names(subset: Subset) -> list[str]:
    if not isinstance(subset, str | list | tuple):
        raise PySparkTypeError(f"[NOT_EXPECTED_TYPE] subset is a name or a list, not {subset!r}")
    return [subset] if isinstance(subset, str) else list(subset)


def _chosen(frame: DataFrame, subset: Subset) -> Sequence[Attribute]:
    return (frame if subset is None else frame.select(_names(subset)))._plan.output


def _changed(
    frame: DataFrame, columns: Sequence[Attribute], change: Callable[[Column, Attribute], Column]
) -> DataFrame:
    ids = {each.id for each in columns}
    return frame.select(
        [
            change(frame._pinned(x), x).alias(x.name) if x.id in ids else frame._pinned(x)
            for x in frame._plan.output
        ]
    )


def _present(column: Column, kind: t.DataType) -> Column:
    """The value, with null for NaN."""
    return call("case", ~column.isNaN(), column) if isinstance(kind, k.FLOATING) else column


def dropna(
    self: DataFrame, how: str = "any", thresh: int | None = None, subset: Subset = None
) -> DataFrame:
    """Without the rows that lack `any` or `all` of some values, or have fewer than `thresh`."""
    if how not in ("any", "all"):
        raise PySparkValueError(f"[VALUE_NOT_ALLOWED] how is 'any' or 'all', not {how!r}")
    if subset is None:
        columns = [self._pinned(each) for each in self._plan.output]
    else:
        columns = [Column(as_column(each)) for each in _names(subset)]
    types = [each.type for each in self.select(columns)._plan.output]
    tests = [_present(*each).isNotNull() for each in zip(columns, types, strict=True)]
    least = thresh if thresh is not None else len(tests) if how == "any" else 1
    if least in (1, len(tests)):
        return self.filter(call("and" if least != 1 else "or", least != 1, least != 1, *tests))
    counts = [each.cast(k.INT) for each in tests]
    return self.filter(call(">=", reduce(add, counts, 0), least))


def fillna(self: DataFrame, value: Any, subset: Subset = None) -> DataFrame:
    """With a value for what is missing in the columns of its kind. A dict has one for each name."""
    if isinstance(value, Mapping):
        values = {_chosen(self, name)[0]: each for name, each in value.items() if _family(each)}
    else:
        family = _family(value)
        if type(value) is int and float(value) == value:  # as PySpark does
            value = float(value)
        values = {x: value for x in _chosen(self, subset) if isinstance(x.type, family)}

    def filled(column: Column, attribute: Attribute) -> Column:
        default = lit(values[attribute]).cast(attribute.type)
        return call("coalesce", _present(column, attribute.type), default)

    return _changed(self, list(values), filled)


def replace(
    self: DataFrame, to_replace: Any, value: Any = _NOT_GIVEN, subset: Subset = None
) -> DataFrame:
    """With other values for some: one for one, a list for a list, or as a dict says."""
    if isinstance(to_replace, Mapping):
        pairs = dict(to_replace)
    elif value is _NOT_GIVEN:
        raise PySparkTypeError("[ARGUMENT_REQUIRED] `value` is needed, unless a dict is given")
    else:
        olds = to_replace if isinstance(to_replace, list | tuple) else [to_replace]
        news = value if isinstance(value, list | tuple) else [value] * len(olds)
        if len(olds) != len(news):
            raise PySparkValueError(f"[LENGTH_SHOULD_BE_THE_SAME] {olds} and {news} are not paired")
        pairs = dict(zip(olds, news))
    families = {_family(x) for x in (*pairs, *(x for x in pairs.values() if x is not None))}
    if len(families) > 1:
        raise PySparkValueError(
            "[MIXED_TYPE_REPLACEMENT] The values must be all bools, all numbers or all strings"
        )
    columns = _chosen(self, subset)
    if any(each.id not in self._plan.ids for each in columns):
        raise UnsupportedOperationException("replace does not support the fields of a struct")

    def replaced(column: Column, attribute: Attribute) -> Column:
        branches: list[Column] = []
        for old, new in pairs.items():
            branches += column == old, lit(new).cast(attribute.type)
        return call("case", *branches, column)

    return _changed(self, [x for x in columns if isinstance(x.type, tuple(families))], replaced)


class DataFrameNaFunctions:
    """`df.na`, which has other names for `dropna`, `fillna` and `replace`."""

    def __init__(self, df: DataFrame) -> None:
        self.df = df

    def drop(self, how: str = "any", thresh: int | None = None, subset: Subset = None) -> DataFrame:
        """As `DataFrame.dropna`."""
        return dropna(self.df, how, thresh, subset)

    def fill(self, value: Any, subset: Subset = None) -> DataFrame:
        """As `DataFrame.fillna`."""
        return fillna(self.df, value, subset)

    def replace(self, to_replace: Any, value: Any = _NOT_GIVEN, subset: Subset = None) -> DataFrame:
        """As `DataFrame.replace`."""
        return replace(self.df, to_replace, value, subset)


def na(self: DataFrame) -> DataFrameNaFunctions:
    """Its methods for missing values."""
    return DataFrameNaFunctions(self)
