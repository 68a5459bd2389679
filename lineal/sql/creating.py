"""`createDataFrame` and `range`."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from lineal.context.jobs import collector_paused
from lineal.rdd.api.core import RDD
from lineal.sql.dataframe import DataFrame
from lineal.sql.errors import PySparkTypeError, PySparkValueError
from lineal.sql.plans.literals import fits
from lineal.sql.plans.types import LONG, NULL, type_named
from lineal.sql.python.arrow import ArrowForm
from lineal.sql.python.forms import pandas_form
from lineal.sql.python.records import Layout, refusals
from lineal.sql.python.values import NoRecord, RowInference
from lineal.sql.sources.local import LocalSource, RangeSource
from lineal.sql.sources.rdds import RDDSource
from lineal.sql.state import SessionState
from lineal.types import datatypes as t
from lineal.types.arrow import from_arrow, to_arrow_schema
from lineal.types.forms import without_lengths
from lineal.types.merging import TypeConflict, leaves, map_leaves

_SAMPLE = 100
# A schema, or the names for one that is to be inferred.
Given = t.StructType | Sequence[str] | None


def from_range(state: SessionState, numbers: range, slices: int | None) -> DataFrame:
    if not all(fits(each, LONG) for each in (numbers.start, numbers.stop, numbers.step)):
        raise PySparkValueError(f"{numbers} does not fit in a bigint")
    if slices is not None and slices < 1:
        raise PySparkValueError(f"numPartitions must be positive, not {slices}")
    return state.scan(RangeSource(numbers, slices or state.settings.parallelism))


def from_data(
    state: SessionState, data: Any, schema: Any, ratio: float | None, verify: bool = True
) -> DataFrame:
    if isinstance(data, DataFrame):
        raise PySparkTypeError("[INVALID_TYPE] `data` is already a DataFrame")
    library = _library(data)
    if isinstance(data, str | bytes) or not (library or isinstance(data, Iterable | RDD)):
        raise PySparkTypeError(f"createDataFrame needs rows, not a {type(data).__name__}")
    given = type_named(schema) if isinstance(schema, str) else schema
    if not isinstance(given, t.DataType | list | tuple | None):
        raise PySparkTypeError(f"a schema is a type, DDL text or a list of names, not {schema!r}")
    bare = isinstance(given, t.DataType) and not isinstance(given, t.StructType)
    if isinstance(given, t.DataType):
        # A copy, since the program may go on to alter its own.
        given = without_lengths(t.StructType().add("value", given) if bare else given)
    if isinstance(data, RDD):
        sample = [] if isinstance(given, t.StructType) else _sample(data, ratio)
        layout = _layout(sample, given, bare, verify)
        source = RDDSource("Scan ExistingRDD", layout.schema, data._node.snapshot, layout.partition)
        return state.scan(source)
    if library:
        struct, batches = _from_table(library, data, given, state.settings.zone)
    else:
        records = data if isinstance(data, list) else list(data)
        with collector_paused():
            layout = _layout(records, given, bare, verify)
            struct, batches = layout.schema, list(layout.batches(records))
    table = pa.Table.from_batches(batches, to_arrow_schema(struct))
    return state.scan(LocalSource(table, struct, state.settings.parallelism))


# Records


def _sample(rdd: RDD[Any], ratio: float | None) -> list[Any]:
    return rdd.take(_SAMPLE) if ratio is None else rdd.sample(False, min(ratio, 1.0)).collect()


def _layout(sample: Sequence[Any], given: Given, bare: bool, verify: bool) -> Layout:
    if isinstance(given, t.StructType):
        return Layout(given, given, bare, verify)
    if not sample:
        raise PySparkValueError(
            "[CANNOT_INFER_EMPTY_SCHEMA] There are no rows to infer types from; give a schema"
        )
    try:
        found = RowInference().schema(sample)
    except TypeConflict as conflict:
        name = "INFER_SCHEMA_FOR_TYPE" if isinstance(conflict, NoRecord) else "MERGE_TYPE"
        raise PySparkTypeError(f"[CANNOT_{name}] Cannot infer a schema: {conflict}") from None
    struct = _renamed(found, given)
    if unknown := [each.name for each in struct if NULL in leaves(each.dataType)]:
        raise PySparkValueError(
            f"[CANNOT_DETERMINE_TYPE] No value tells the type of {unknown[0]!r}; give a schema"
        )
    return Layout(struct, found, bare, verify)


def _renamed(struct: t.StructType, names: Sequence[str] | None) -> t.StructType:
    if names is not None and len(names) > len(struct):
        raise PySparkValueError(
            f"[AXIS_LENGTH_MISMATCH] Rows of {len(struct)} fields cannot be called {list(names)}"
        )
    chosen = [*(names or ()), *struct.names[len(names or ()) :]]
    return t.StructType(
        t.StructField(name, x.dataType, x.nullable) for name, x in zip(chosen, struct)
    )


# Tables


def _library(data: Any) -> str | None:
    if hasattr(type(data), "itertuples"):
        return "pandas"
    if type(data).__module__ == "numpy" and not data.dtype.hasobject:
        return "numpy"
    return "arrow" if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "iloc") else None


def _from_table(
    library: str, data: Any, given: Given, zone: str
) -> tuple[t.StructType, list[pa.RecordBatch]]:
    form = pandas_form(zone) if library == "pandas" else ArrowForm(zone)
    with refusals():
        if library == "pandas" and isinstance(given, t.StructType):
            return given, form.rows(data.copy(), given, "position")
        read = {"pandas": _from_pandas, "numpy": _from_numpy, "arrow": pa.table}[library]
        table = read(data)
        if isinstance(given, t.StructType):
            if table.schema.names != given.names and set(table.schema.names) == set(given.names):
                raise PySparkValueError(
                    f"The table has the columns {table.schema.names}, and the schema has "
                    f"{given.names}. Select them in the schema's order"
                )
            return given, form.rows(table, given, "position")
        fields = [t.StructField(x.name, _type_of(x.type), x.nullable) for x in table.schema]
        struct = _renamed(t.StructType(fields), given)
        return struct, ArrowForm.rows(form, table, struct, "position")


def _from_pandas(frame: Any) -> pa.Table:
    columns = []
    # Arrow would share the memory of numbers, which the program may go on to alter.
    for _, series in frame.copy().items():
        try:
            columns.append(pa.array(series, from_pandas=True))
        except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError):
            values = series.astype(object).where(series.notna(), None)
            layout = _layout(list(zip(values)), [str(series.name)], False, True)
            columns.append(pa.Table.from_batches(layout.batches(list(zip(values))))[0])
        if isinstance(columns[-1].type, pa.ExtensionType):  # a period would become a bare count
            raise TypeConflict(f"in {series.name!r}, Spark has no type for {series.dtype}")
    return pa.table(columns, names=[str(each) for each in frame.columns])


def _from_numpy(array: Any) -> pa.Table:
    if array.dtype.names and array.ndim == 1:
        return pa.table({name: array[name].copy() for name in array.dtype.names})
    if array.ndim not in (1, 2):
        raise PySparkValueError(
            f"[INVALID_NDARRAY_DIMENSION] An array must have 1 or 2 dimensions, not {array.ndim}"
        )
    columns = [array] if array.ndim == 1 else list(array.T)
    names = ["value"] if len(columns) == 1 else [f"_{n + 1}" for n in range(len(columns))]
    return pa.table([each.copy() for each in columns], names=names)


def _type_of(kind: pa.DataType) -> t.DataType:
    """A time without a zone is one on the session's clocks."""
    naive = t.TimestampNTZType()
    return map_leaves(from_arrow(kind), lambda x: t.TimestampType() if x == naive else x)
