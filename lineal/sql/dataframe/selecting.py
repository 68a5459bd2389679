"""The methods of `DataFrame` that choose, add and name columns, and choose rows."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from lineal.sql.analyzer import scope
from lineal.sql.column import Column, as_columns, flattened
from lineal.sql.errors import AnalysisException, PySparkTypeError
from lineal.sql.functions import expr
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans.logical import Project

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame


def select(self: DataFrame, *cols: Any) -> DataFrame:
    """Some columns, each given by its name or as a `Column`."""
    return self._next(parsed.Project(self._node, as_columns(cols)))


def selectExpr(self: DataFrame, *expressions: str) -> DataFrame:
    """Some columns, each given in SQL."""
    return self.select([expr(each) for each in flattened(expressions)])


def filter(self: DataFrame, condition: Column | str) -> DataFrame:
    """The rows for which a condition is true. It may be given in SQL."""
    if not isinstance(condition, Column | str):
        raise PySparkTypeError(
            f"[NOT_COLUMN_OR_STR] A condition is a Column or SQL, not {condition!r}"
        )
    column = expr(condition) if isinstance(condition, str) else condition
    return self._next(parsed.Filter(self._node, column._syntax))


def withColumn(self: DataFrame, colName: str, col: Column) -> DataFrame:
    """With one more column, or with a new value for the column of that name."""
    return self.withColumns({colName: col})


def withColumns(self: DataFrame, colsMap: Mapping[str, Column]) -> DataFrame:
    """As `withColumn`, for several at once."""
    for name, value in colsMap.items():
        if not isinstance(value, Column):
            raise PySparkTypeError(
                f"[NOT_COLUMN] {name!r} needs a Column, not {value!r}. For a constant, use lit()"
            )
    return self._next(parsed.WithColumns(self._node, [(n, x._syntax) for n, x in colsMap.items()]))


def withMetadata(self: DataFrame, columnName: str, metadata: Mapping[str, Any]) -> DataFrame:
    """With other metadata for a column."""
    if not isinstance(metadata, Mapping):
        raise PySparkTypeError(f"[NOT_EXPECTED_TYPE] metadata is a dict, not {metadata!r}")
    return self.withColumn(columnName, self[columnName].alias(columnName, metadata=metadata))


def withColumnRenamed(self: DataFrame, existing: str, new: str) -> DataFrame:
    """With another name for a column, if there is such a column."""
    return self.withColumnsRenamed({existing: new})


def withColumnsRenamed(self: DataFrame, colsMap: Mapping[str, str]) -> DataFrame:
    """As `withColumnRenamed`, for one column after another."""
    names, same = self.columns, self._state.settings.same_name
    for old, new in colsMap.items():
        names = [new if same(each, old) else each for each in names]
    return self.toDF(*names)


def toDF(self: DataFrame, *cols: str) -> DataFrame:
    """With these names for its columns."""
    columns = self._plan.output
    if len(cols) != len(columns):
        raise AnalysisException(
            f"[ASSIGNMENT_ARITY_MISMATCH] {len(columns)} columns cannot be called {list(cols)}"
        )
    pinned = [self._pinned(each) for each in columns]
    return self.select(
        [x if name == old.name else x.alias(name) for x, old, name in zip(pinned, columns, cols)]
    )


def drop(self: DataFrame, *cols: Column | str) -> DataFrame:
    """Without some columns. One that it does not have is passed over."""
    dropped = set()
    for each in cols:
        if isinstance(each, str):
            dropped.update(scope.columns_named(self._plan, each, self._state.settings))
        elif not isinstance(each, Column):
            raise PySparkTypeError(
                f"[NOT_COLUMN_OR_STR] A Column or a name is needed, not {each!r}"
            )
        elif isinstance(each._syntax, s.Name | s.Pinned):
            try:
                dropped.update(self.select(each)._plan.output)
            except AnalysisException as error:
                if "AMBIGUOUS" in str(error.getCondition()):
                    raise
    kept = [each for each in self._plan.output if each not in dropped]
    return self._next(parsed.Analyzed(Project(self._plan, (), kept), None))


def alias(self: DataFrame, alias: str) -> DataFrame:
    """Under a name by which its columns can be told from others, as in `col("name.id")`."""
    return self._next(parsed.SubqueryAlias(self._node, alias))


def colRegex(self: DataFrame, colName: str) -> Column:
    """The columns whose names match a regular expression, which is written between backticks."""
    if not (found := re.fullmatch(r"(?s)(?:(.+)\.)?`(.+)`", colName)):
        return self._column(colName)
    settings, qualifier = self._state.settings, s.name_parts(found[1]) if found[1] else ()
    pattern = re.compile(found[2], 0 if settings.case_sensitive else re.IGNORECASE)
    columns = [x for x in self._plan.output if scope.is_qualified(x, qualifier, settings)]
    return Column(
        s.Star(columns=[s.Pinned(self._plan, x) for x in columns if pattern.fullmatch(x.name)])
    )


def transform(
    self: DataFrame, func: Callable[..., DataFrame], *args: Any, **kwargs: Any
) -> DataFrame:
    """What a function makes of it, so that calls can be chained."""
    self._other(result := func(self, *args, **kwargs))
    return result
