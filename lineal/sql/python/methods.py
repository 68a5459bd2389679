"""The methods of `DataFrame` and `GroupedData` that hand batches to the program."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lineal.extras import require_extra
from lineal.sql import errors
from lineal.sql.column import Column
from lineal.sql.plans import parsed
from lineal.sql.plans.syntax import Syntax
from lineal.sql.plans.types import is_orderable, type_named
from lineal.sql.python.arrow import ArrowForm
from lineal.sql.python.closure import Closure, name_of
from lineal.sql.python.forms import pandas_form
from lineal.sql.python.hints import Hints
from lineal.sql.python.mappers import Mapper
from lineal.types.datatypes import StructType
from lineal.types.forms import without_lengths

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.group import GroupedData

Function = Callable[..., Any]
Schema = StructType | str
_BATCH_ROWS = "spark.sql.execution.arrow.maxRecordsPerBatch"


def toPandas(self: DataFrame) -> Any:
    """All its rows as a pandas frame. Times are on the clocks of the session's zone.

    >>> spark.range(3).toPandas().id.tolist()
    [0, 1, 2]
    """
    form = pandas_form(self._state.settings.zone)
    return form.table(self._execution().collect(), self.schema, whole=True)


def toArrow(self: DataFrame) -> pa.Table:
    """All its rows as an Arrow table."""
    return ArrowForm("UTC").table(self._execution().collect(), self.schema)


def mapInPandas(
    self: DataFrame, func: Function, schema: Schema, barrier: bool = False, profile: Any = None
) -> DataFrame:
    """The pandas frames that a function yields, given an iterator of those of a partition.

    >>> spark.range(3).mapInPandas(lambda parts: (x[x.id > 1] for x in parts), "id long").collect()
    [Row(id=2)]
    """
    _refuse_scheduling(barrier, profile)
    return _mapped("MapInPandas", [self], None, func, schema)


def mapInArrow(
    self: DataFrame, func: Function, schema: Schema, barrier: bool = False, profile: Any = None
) -> DataFrame:
    """As `mapInPandas`, with Arrow's record batches."""
    _refuse_scheduling(barrier, profile)
    return _mapped("MapInArrow", [self], None, func, schema)


def applyInPandas(self: GroupedData, func: Function, schema: Schema) -> DataFrame:
    """The rows that a function makes of each group's pandas frame, or of its key and frame.

    >>> spark.range(4).groupBy().applyInPandas(lambda group: group[-1:], "id long").collect()
    [Row(id=3)]
    """
    return _grouped("FlatMapGroupsInPandas", [self], func, schema)


def applyInArrow(self: GroupedData, func: Function, schema: Schema) -> DataFrame:
    """As `applyInPandas`, with Arrow's tables."""
    return _grouped("FlatMapGroupsInArrow", [self], func, schema)


def apply(self: GroupedData, udf: Any) -> DataFrame:
    """`applyInPandas` for a `pandas_udf` of the kind `GROUPED_MAP`."""
    from lineal.sql.udf import PandasUDFType, UserDefinedFunction

    if not isinstance(udf, UserDefinedFunction) or udf.evalType != PandasUDFType.GROUPED_MAP:
        raise errors.PySparkTypeError(
            "[INVALID_UDF_EVAL_TYPE] apply needs a pandas_udf of the kind GROUPED_MAP"
        )
    return applyInPandas(self, udf.func, udf.returnType)  # type: ignore[arg-type]


def cogroup(self: GroupedData, other: GroupedData) -> PandasCogroupedOps:
    """These groups, each with the one of another DataFrame that has the same key."""
    return PandasCogroupedOps(self, other)


class PandasCogroupedOps:
    """The groups of two DataFrames, in pairs. A side that lacks a key has no rows for it."""

    def __init__(self, gd1: GroupedData, gd2: GroupedData) -> None:
        if type(gd2) is not type(gd1):
            raise errors.PySparkTypeError(f"cogroup needs the result of groupBy, not {gd2!r}")
        self._sides = gd1, gd2

    def applyInPandas(self, func: Function, schema: Schema) -> DataFrame:
        """The rows that a function makes of each two pandas frames, or of their key and them."""
        return _grouped("FlatMapCoGroupsInPandas", self._sides, func, schema)

    def applyInArrow(self, func: Function, schema: Schema) -> DataFrame:
        """As `applyInPandas`, with Arrow's tables."""
        return _grouped("FlatMapCoGroupsInArrow", self._sides, func, schema)


def _refuse_scheduling(barrier: bool, profile: Any) -> None:
    if barrier or profile is not None:
        raise errors.UnsupportedOperationException("`barrier` and `profile` are not supported")


def _grouped(name: str, sides: Sequence[GroupedData], func: Function, schema: Schema) -> DataFrame:
    if any(each._sets is not None or getattr(each, "_pivot", None) for each in sides):
        raise errors.UnsupportedOperationException(
            "A function of groups after cube, rollup or pivot is not supported; use groupBy"
        )
    types = [x._frame.select([Column(key) for key in x._keys]).schema for x in sides]
    if len(types[0]) != len(types[-1]):
        raise errors.IllegalArgumentException(
            f"The sides of a cogroup have {len(types[0])} and {len(types[1])} keys"
        )
    if not all(map(is_orderable, types)):
        raise errors.UnsupportedOperationException(
            "A function of groups whose key holds a map or a calendar interval is not supported"
        )
    return _mapped(name, [x._frame for x in sides], [x._keys for x in sides], func, schema)


def _mapped(
    name: str,
    frames: Sequence[DataFrame],
    keys: Sequence[Sequence[Syntax]] | None,
    func: Function,
    schema: Schema,
) -> DataFrame:
    library = "pandas" if name.endswith("Pandas") else "arrow"
    if library == "pandas":
        require_extra("pandas")
    output = without_lengths(type_named(schema) if isinstance(schema, str) else schema)
    if not callable(func):
        raise errors.PySparkTypeError(f"[NOT_CALLABLE] `func` must be a function, not {func!r}")
    if not isinstance(output, StructType):
        raise errors.PySparkTypeError(f"`schema` must be a list of columns, not {schema!r}")
    first = frames[0]
    rows = int(first.sparkSession.conf.get(_BATCH_ROWS) or 0)
    mapper = Mapper(
        Closure.of(func, name_of(func)),
        library,
        first._state.settings.zone,
        [each.schema for each in frames],
        output,
        rows if rows > 0 else 2**31 - 1,
    )
    function: Function = mapper.partition
    if keys is not None:
        mapper.takes_key = _takes_key(func, len(frames))
        mapper.iterates = Hints.of(func).takes_iterator
        function = mapper.grouped if len(frames) == 1 else mapper.cogrouped
    nodes = [first._other(each) for each in frames]
    return first._next(parsed.MapBatches(nodes, name, function, output, keys))


def _takes_key(func: Function, tables: int) -> bool:
    spec = inspect.getfullargspec(func)
    count = sum(each in spec.args for each in inspect.signature(func).parameters)
    if count not in (tables, tables + 1) and not spec.varargs:
        raise errors.PySparkValueError(
            f"[INVALID_PANDAS_UDF] `{name_of(func)}` must take {tables} or {tables + 1} "
            "arguments: the rows, or the key and the rows"
        )
    return count == tables + 1
