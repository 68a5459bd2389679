"""The methods of `DataFrame` that sum it up, and `df.stat`."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

from lineal.sql.column import Column, call, flattened
from lineal.sql.dataframe.sampling import sampleBy
from lineal.sql.errors import IllegalArgumentException, PySparkTypeError, PySparkValueError
from lineal.sql.functions import col as column
from lineal.sql.functions import count_distinct
from lineal.sql.plans import types as k
from lineal.sql.rewrites.spelling import constant, rows_of
from lineal.types.datatypes import NumericType, StringType

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame

_MOST_ACCURACY = (1 << 31) - 1


def describe(self: DataFrame, *cols: Any) -> DataFrame:
    """The count, mean, standard deviation, least and greatest of some columns, or of all."""
    chosen = self.select(*cols) if flattened(cols) else self
    return chosen.summary("count", "mean", "stddev", "min", "max")


def summary(self: DataFrame, *statistics: Any) -> DataFrame:
    """Statistics of its numbers and strings: those of `describe`, and percentiles like `75%`."""
    names = flattened(statistics) or ("count", "mean", "stddev", "min", "25%", "50%", "75%", "max")
    columns = [x for x in self._plan.output if isinstance(x.type, NumericType | StringType)]
    rows = []
    for name in names:
        compute, cells = _statistic(name), []
        for each in columns:
            value = self._pinned(each)
            number = value.try_cast(k.DOUBLE) if each.type == k.STRING else value
            cells.append(compute(value, number).cast(k.STRING)._syntax)
        rows.append([constant(name), *cells])
    table = Column(rows_of(["summary", *(each.name for each in columns)], rows))
    return self.agg(table)


def _statistic(name: str) -> Callable[[Column, Column], Column]:
    """From a column, and the column as a number."""
    if re.fullmatch(r"[\d.]+%", name) and 0 <= (share := float(name[:-1]) / 100) <= 1:
        return lambda _, number: call("percentile_approx", number, share)
    match name.lower():
        case "count" | "min" | "max" | "approx_count_distinct":
            return lambda value, _: call(name, value)
        case "count_distinct":
            return lambda value, _: count_distinct(value)
        case "mean" | "stddev":
            return lambda _, number: call(name, number)
    raise IllegalArgumentException(f"[UNRECOGNIZED_STATISTIC] There is no statistic {name!r}")


def _doubles(frame: DataFrame, names: Sequence[str]) -> list[Column]:
    if not all(isinstance(each, str) for each in names):
        raise PySparkTypeError(f"[NOT_EXPECTED_TYPE] Names of columns are needed, not {names!r}")
    for each in frame.select(list(names))._plan.output:
        if not isinstance(each.type, NumericType):
            raise IllegalArgumentException(f"`{each.name}` is {k.type_sql(each.type)}, no number")
    return [column(each).cast(k.DOUBLE) for each in names]


def approxQuantile(
    self: DataFrame, col: str | Sequence[str], probabilities: Sequence[float], relativeError: float
) -> list[Any]:
    """The quantiles of a column, or of each of several, leaving out nulls and NaN."""
    if not isinstance(col, str | list | tuple) or not isinstance(probabilities, list | tuple):
        raise PySparkTypeError("[NOT_EXPECTED_TYPE] approxQuantile takes names and probabilities")
    if not all(0 <= each <= 1 for each in probabilities) or relativeError < 0:
        raise PySparkValueError("probabilities are from 0 to 1, and relativeError is from 0")
    accuracy = math.ceil(1 / max(relativeError, 1 / _MOST_ACCURACY))
    shares = [float(each) for each in probabilities]
    found = [
        call("percentile_approx", call("case", ~each.isNaN(), each), shares, accuracy)
        for each in _doubles(self, [col] if isinstance(col, str) else col)
    ]
    quantiles = [each or [] for each in self.agg(*found).collect()[0]]
    return quantiles[0] if isinstance(col, str) else quantiles


def _paired(frame: DataFrame, name: str, *cols: str) -> Column:
    return call(name, *(call("coalesce", each, 0.0) for each in _doubles(frame, cols)))


def corr(self: DataFrame, col1: str, col2: str, method: str | None = None) -> float:
    """Pearson's correlation of two columns. A null counts as 0, as in Spark."""
    if method not in (None, "", "pearson"):
        raise PySparkValueError(f"[VALUE_NOT_PEARSON] The only method is pearson, not {method!r}")
    found = self.agg(_paired(self, "corr", col1, col2)).collect()[0][0]
    return math.nan if found is None else float(found)


def cov(self: DataFrame, col1: str, col2: str) -> float:
    """The sample covariance of two columns. A null counts as 0, as in Spark."""
    return float(self.agg(_paired(self, "covar_samp", col1, col2)).collect()[0][0] or 0)


def crosstab(self: DataFrame, col1: str, col2: str) -> DataFrame:
    """How many rows have each pair of values: a row for each of one, a column for the other."""
    down, across = (call("coalesce", column(x).cast(k.STRING), "null") for x in (col1, col2))
    pairs = self.select(down.alias("down"), call("replace", across, "`", "").alias("across"))
    counts = pairs.groupBy("down").pivot("across").count().fillna(0)
    return counts.toDF(f"{col1}_{col2}", *counts.columns[1:])


def freqItems(self: DataFrame, cols: Sequence[str], support: float | None = None) -> DataFrame:
    """The `1 / support` commonest values of each column, and so all with more than that share."""
    if not isinstance(cols, list | tuple) or not cols:
        raise PySparkTypeError(f"[NOT_EXPECTED_TYPE] cols is a list of names, not {cols!r}")
    if not 1e-4 <= (support := support or 0.01) <= 1:
        raise IllegalArgumentException(f"support is from 0.0001 to 1, not {support}")

    def commonest(name: str) -> DataFrame:
        counts = self.groupBy(column(name).alias("item")).count()
        top = counts.orderBy(column("count").desc()).limit(int(1 / support))
        items = call("collect_list", call("struct", column("item")))  # which keeps a null
        return top.agg(items["item"].alias(f"{name}_freqItems"))

    return reduce(lambda a, b: a.crossJoin(b), map(commonest, cols))


def _forwarded(method: Callable[..., Any]) -> Callable[..., Any]:
    def forward(self: DataFrameStatFunctions, *args: Any, **kwargs: Any) -> Any:
        return method(self.df, *args, **kwargs)

    forward.__doc__ = f"As `DataFrame.{method.__name__}`."
    return forward


class DataFrameStatFunctions:
    """`df.stat`, which has some methods of the DataFrame again."""

    def __init__(self, df: DataFrame) -> None:
        self.df = df

    approxQuantile, corr, cov = _forwarded(approxQuantile), _forwarded(corr), _forwarded(cov)
    crosstab, freqItems = _forwarded(crosstab), _forwarded(freqItems)
    sampleBy = _forwarded(sampleBy)


def stat(self: DataFrame) -> DataFrameStatFunctions:
    """Its methods for statistics."""
    return DataFrameStatFunctions(self)
