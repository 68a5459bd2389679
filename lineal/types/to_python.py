"""Arrow arrays as the Python values that PySpark gives, a column at a time."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise, repeat
from typing import Any

import pyarrow as pa

from lineal.types.arrow import INSTANT, WALL_CLOCK, list_parts
from lineal.types.row import Row, row_class
from lineal.types.zones import clock_values, is_utc

# Few enough rows for their objects to stay in the processor's cache.
_CELLS = 1 << 14


def rows_in_chunks(batch: pa.RecordBatch) -> Iterator[list[Row]]:
    step = max(1, _CELLS // max(batch.num_columns, 4))
    return (to_rows(batch.slice(start, step)) for start in range(0, batch.num_rows, step))


def to_rows(batch: pa.RecordBatch) -> list[Row]:
    return _rows(batch.schema.names, batch.columns, batch.num_rows)


def to_values(array: pa.Array) -> list[Any]:
    kind = array.type
    if pa.types.is_struct(kind):
        return _with_nulls(_rows(kind.names, array.flatten(), len(array)), array)
    if pa.types.is_list(kind) or pa.types.is_map(kind):
        offsets, items = list_parts(array)
        bounds = pairwise(offsets.to_pylist())
        if pa.types.is_list(kind):
            values = to_values(items)
            return _with_nulls([values[start:end] for start, end in bounds], array)
        pairs = list(zip(*map(to_values, items.flatten())))
        return _with_nulls([dict(pairs[start:end]) for start, end in bounds], array)
    # Going through text is several times faster than Arrow's own conversion of these types.
    if kind == pa.date32():
        return _from_text(date.fromisoformat, array)
    if pa.types.is_decimal(kind):
        return _from_text(Decimal, array)
    if kind == INSTANT and not is_utc(None):
        return clock_values(array)
    if pa.types.is_timestamp(kind):
        return _from_text(datetime.fromisoformat, array.cast(WALL_CLOCK))
    return array.to_pylist()  # type: ignore[no-any-return]


def _rows(names: list[str], columns: list[pa.Array], length: int) -> list[Row]:
    tuples = zip(*map(to_values, columns)) if columns else repeat((), length)
    return list(map(tuple.__new__, repeat(row_class(tuple(names))), tuples))


def _from_text(parse: Callable[[str], Any], array: pa.Array) -> list[Any]:
    texts = array.cast(pa.string()).to_pylist()
    if array.null_count:
        return [None if text is None else parse(text) for text in texts]
    return list(map(parse, texts))


def _with_nulls(values: list[Any], array: pa.Array) -> list[Any]:
    if not array.null_count:
        return values
    return [value if valid else None for value, valid in zip(values, array.is_valid().to_pylist())]
