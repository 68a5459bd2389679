"""`createDataFrame` and `range`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from lineal.pipeline.records import Records
from lineal.rdd.api.core import RDD
from lineal.sql.dataframe import DataFrame
from lineal.sql.errors import PySparkTypeError, PySparkValueError
from lineal.sql.plans.literals import fits
from lineal.sql.plans.types import LONG, NULL, type_named
from lineal.sql.sources.local import LocalSource, RangeSource
from lineal.sql.sources.rdds import RDDSource
from lineal.sql.state import SessionState
from lineal.types import datatypes as t
from lineal.types.arrow import conform, from_arrow_schema, to_arrow_schema
from lineal.types.from_python import infer_schema, to_batch
from lineal.types.merging import TypeConflict, leaves

_SAMPLE = 100
_CELLS = 1 << 16


def from_range(state: SessionState, numbers: range, slices: int | None) -> DataFrame:
    if not all(fits(each, LONG) for each in (numbers.start, numbers.stop, numbers.step)):
        raise PySparkValueError(f"{numbers} does not fit in a bigint")
    if slices is not None and slices < 1:
        raise PySparkValueError(f"numPartitions must be positive, not {slices}")
    return state.scan(RangeSource(numbers, slices or state.settings.parallelism))


def from_data(state: SessionState, data: Any, schema: Any, ratio: float | None) -> DataFrame:
    if isinstance(data, DataFrame | str | bytes) or not (
        isinstance(data, Iterable | RDD) or _is_table(data)
    ):
        raise PySparkTypeError(f"createDataFrame needs rows, not a {type(data).__name__}")
    given = type_named(schema) if isinstance(schema, str) else schema
    if not isinstance(given, t.DataType | list | tuple | None):
        raise PySparkTypeError(f"a schema is a type, DDL text or a list of names, not {schema!r}")
    bare = isinstance(given, t.DataType) and not isinstance(given, t.StructType)
    if bare:
        given = t.StructType().add("value", given)
    if _is_table(data):
        table, struct = _from_table(data, given)
    elif isinstance(data, RDD):
        named = None if isinstance(given, t.StructType) else _inferred(_sample(data, ratio))
        struct = given if isinstance(given, t.StructType) else _renamed(named, given)
        convert = partial(_converted, struct, named, bare)
        return state.scan(RDDSource("Scan ExistingRDD", struct, data._node.snapshot, convert))
    else:
        records = list(data)
        named = None if isinstance(given, t.StructType) else _inferred(records)
        struct = given if isinstance(given, t.StructType) else _renamed(named, given)
        table = pa.Table.from_batches(
            _batches(records, struct, named, bare), to_arrow_schema(struct)
        )
    return state.scan(LocalSource(table, struct, state.settings.parallelism))


def _is_table(data: Any) -> bool:
    return hasattr(data, "__arrow_c_stream__")


def _from_table(data: Any, given: Any) -> tuple[pa.Table, t.StructType]:
    from_pandas = hasattr(data, "iloc")
    table = pa.Table.from_pandas(data, preserve_index=False) if from_pandas else pa.table(data)
    struct = (
        given
        if isinstance(given, t.StructType)
        else _renamed(from_arrow_schema(table.schema), given)
    )
    if len(struct) != table.num_columns:
        raise PySparkValueError(
            f"the data has {table.num_columns} columns, and the schema {len(struct)}"
        )
    schema = to_arrow_schema(struct)
    batches = [
        pa.record_batch(
            [conform(column, field.type) for column, field in zip(each.columns, schema)], schema
        )
        for each in table.to_batches()
    ]
    return pa.Table.from_batches([_verified(each, struct) for each in batches], schema), struct


def _sample(rdd: RDD[Any], ratio: float | None) -> list[Any]:
    return rdd.take(_SAMPLE) if ratio is None else rdd.sample(False, min(ratio, 1.0)).collect()


def _inferred(records: Sequence[Any]) -> t.StructType:
    if not records:
        raise PySparkValueError(
            "[CANNOT_INFER_EMPTY_SCHEMA] There are no rows to infer types from; give a schema"
        )
    try:
        struct = infer_schema(records)
    except TypeConflict as conflict:
        raise PySparkTypeError(f"[CANNOT_MERGE_TYPE] Cannot infer a schema: {conflict}") from None
    if unknown := [each.name for each in struct if NULL in leaves(each.dataType)]:
        raise PySparkValueError(
            f"[CANNOT_DETERMINE_TYPE] No value tells the type of {unknown[0]!r}; give a schema"
        )
    if isinstance(records[0], Mapping):  # whose keys PySpark sorts
        first = sorted(records[0])
        struct = t.StructType(
            struct[x] for x in [*first, *(x for x in struct.names if x not in first)]
        )
    return struct


def _renamed(struct: Any, names: Sequence[str] | None) -> t.StructType:
    if names is not None and len(names) > len(struct):
        raise PySparkValueError(
            f"[AXIS_LENGTH_MISMATCH] Rows of {len(struct)} fields cannot be called {list(names)}"
        )
    chosen = [*(names or ()), *struct.names[len(names or ()) :]]
    return t.StructType(
        t.StructField(name, x.dataType, x.nullable) for name, x in zip(chosen, struct)
    )


def _converted(
    struct: t.StructType, named: t.StructType | None, bare: bool, records: Records
) -> Iterator[pa.RecordBatch]:
    for chunk in records.lists():
        yield from _batches(chunk, struct, named, bare)


def _batches(
    records: list[Any], struct: t.StructType, named: t.StructType | None, bare: bool
) -> Iterator[pa.RecordBatch]:
    """`named` has the records' own names, if those were inferred."""
    step = max(_CELLS // max(len(struct), 1), 1)
    for start in range(0, len(records), step):
        some = records[start : start + step]
        if bare:
            some = list(zip(some))
        elif named is None and isinstance(some[0], tuple):
            some = [tuple(each) if isinstance(each, tuple) else each for each in some]
        try:
            batch = to_batch(some, struct if named is None else named, rename=True)
        except TypeConflict as conflict:
            raise PySparkTypeError(f"[FIELD_DATA_TYPE_UNACCEPTABLE] {conflict}") from None
        yield _verified(batch.rename_columns(struct.names), struct)


def _verified(batch: pa.RecordBatch, struct: t.StructType) -> pa.RecordBatch:
    for field, column in zip(struct, batch.columns):
        if column.null_count and not field.nullable:
            raise PySparkValueError(
                f"[FIELD_NOT_NULLABLE_WITH_NAME] The column {field.name!r} cannot hold None"
            )
    return batch
