"""The methods of `DataFrame` that turn columns into rows, and rows into columns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lineal.sql.column import Column, as_column, as_columns
from lineal.sql.errors import AnalysisException
from lineal.sql.library.coercion import common
from lineal.sql.plans import types as k
from lineal.sql.rewrites import pivoting
from lineal.sql.sources.local import LocalSource
from lineal.types.datatypes import StructType

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame


def unpivot(
    self: DataFrame, ids: Any, values: Any, variableColumnName: str, valueColumnName: str
) -> DataFrame:
    """A row for each of the columns `values`, or of all but `ids`, with its name and its value."""
    rows = None if values is None else [([each], None) for each in as_columns((values,))]
    request = pivoting.Unpivot(as_columns((ids,)), rows, variableColumnName, [valueColumnName])
    return self._next(pivoting.unpivot(self._node, request))


def transpose(self: DataFrame, indexColumn: Column | str | None = None) -> DataFrame:
    """With rows for columns. The values of one column, by default the first, name the new ones."""
    index = self[0] if indexColumn is None else Column(as_column(indexColumn))
    [chosen] = self.select(index)._plan.output
    if isinstance(chosen.type, k.NESTED):
        raise AnalysisException(
            f"[TRANSPOSE_INVALID_INDEX_COLUMN] `{chosen.name}` is {k.type_sql(chosen.type)}"
        )
    others = [each for each in self._plan.output if each != chosen]
    types = [each.type for each in others] or [k.STRING]
    kind = common(types, self._state.settings)
    if kind is None or (k.STRING in types and set(types) - {k.STRING, k.NULL}):
        listed = ", ".join(dict.fromkeys(map(k.type_sql, types)))
        raise AnalysisException(f"[TRANSPOSE_NO_LEAST_COMMON_TYPE] {listed} have no common type")
    most = int(self.sparkSession.conf.get(key := "spark.sql.transposeMaxValues", "500") or 0)
    rows = self.where(index.isNotNull()).orderBy(index).limit(most + 1)
    table = rows.select(index.cast(k.STRING), *(self._pinned(x).cast(kind) for x in others))
    headings, *columns = table.toArrow().columns
    if len(headings) > most:
        raise AnalysisException(f"[TRANSPOSE_EXCEED_ROW_LIMIT] Over {most} rows; see {key}")
    schema = StructType().add("key", k.STRING, nullable=False)
    arrays = [pa.array([each.name for each in others], pa.string())]
    for row, heading in enumerate(headings.to_pylist()):
        schema.add(heading, kind)
        cells = [chunk for each in columns for chunk in each.slice(row, 1).chunks]
        arrays.append(pa.concat_arrays(cells) if cells else arrays[0])
    made = pa.Table.from_arrays(arrays, schema.names)
    return self._state.scan(LocalSource(made, schema, self._state.settings.parallelism))
