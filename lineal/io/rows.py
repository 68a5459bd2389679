"""An RDD's records, which are Python objects or Arrow batches, to and from the batches of files."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from lineal.io.scan import Piece, Scan
from lineal.io.staging import Part, Staging
from lineal.io.writing import Layout
from lineal.types import datatypes as t
from lineal.types.arrow import conform, find_name, from_arrow_schema, to_arrow_schema
from lineal.types.ddl import as_schema
from lineal.types.from_python import to_batch
from lineal.types.inference import infer_schema, merge_schemas
from lineal.types.merging import NULL, TypeConflict, leaves, nulls_as_strings
from lineal.types.to_python import rows_in_chunks

_SAMPLE = 1000
_CELLS = 1 << 16


def read_rows(scan: Scan, pieces: list[Piece]) -> Iterator[list[Any]]:
    return chain.from_iterable(map(rows_in_chunks, scan.batches(pieces)))


def read_batches(scan: Scan, pieces: list[Piece]) -> Iterator[list[Any]]:
    return ([batch] for batch in scan.batches(pieces))


def sample_schema(_: int, chunks: Iterable[list[Any]]) -> list[t.StructType]:
    """The schema of the first records of a partition, if it has any."""
    records = chain.from_iterable(chunks)
    first = list(islice(records, 1))
    if first and not _is_arrow(first[0]):
        first += islice(records, _SAMPLE - 1)
    return full_schema(0, [first] if first else [])


def full_schema(_: int, chunks: Iterable[list[Any]]) -> list[t.StructType]:
    """The schema of all records of a partition, if it has any."""
    known: list[t.StructType] = []
    for chunk in chunks:
        if _is_arrow(chunk[0]):
            known = [merge_schemas(known + [from_arrow_schema(each.schema) for each in chunk])]
        else:
            known = [merge_schemas([*known, infer_schema(chunk)])]
    return known


def is_complete(found: list[t.StructType]) -> bool:
    """Whether the records that were seen gave each column a type."""
    return bool(found) and NULL not in leaves(found[0])


def final_schema(found: list[t.StructType], names: Sequence[str] | None) -> t.StructType:
    """One schema for those of all partitions, in the order of `names` if those are its own."""
    if not found:
        raise ValueError("cannot infer the types of an empty RDD; pass `schema` with types")
    schema = nulls_as_strings(merge_schemas(found))
    if names is not None and set(names) == set(schema.names):
        return as_schema(t.StructType(schema[name] for name in names))
    return schema


def renamed(schema: t.StructType, names: Sequence[str] | None) -> t.StructType:
    if names is None:
        return schema
    if len(names) != len(schema):
        raise ValueError(f"the records have {len(schema)} fields, but `schema` has {list(names)}")
    return as_schema(t.StructType.of(zip(names, schema.by_name().values())))


def write_rows(
    layout: Layout,
    schema: t.StructType,
    inferred: t.StructType | None,
    staging: Staging,
    partition: int,
    chunks: Iterable[list[Any]],
) -> list[Part]:
    """Records are matched by the names that were `inferred`, if any, and written as `schema`."""
    batches = _to_batches(chunks, schema if inferred is None else inferred, inferred is None)
    named = (batch.rename_columns(schema.names) for batch in batches)
    return layout.write(schema, staging, partition, named)


def _to_batches(
    chunks: Iterable[list[Any]], schema: t.StructType, declared: bool
) -> Iterator[pa.RecordBatch]:
    for chunk in chunks:
        if not _is_arrow(chunk[0]):
            # A chunk that shares its objects is small to the engine, but not once it is converted.
            step = max(1, _CELLS // len(schema))
            for start in range(0, len(chunk), step):
                yield to_batch(chunk[start : start + step], schema, declared)
            continue
        for each in chunk:
            for batch in each.to_batches() if isinstance(each, pa.Table) else [each]:
                yield _conform_batch(batch, schema, declared)


def _conform_batch(batch: pa.RecordBatch, schema: t.StructType, declared: bool) -> pa.RecordBatch:
    target = to_arrow_schema(schema)
    if extra := set(batch.schema.names) - set(schema.names):
        if not declared or batch.num_columns != len(schema):
            raise TypeConflict(f"the schema has no field {min(extra)!r}")
        batch = batch.rename_columns(schema.names)
    columns = dict(zip(batch.schema.names, batch.columns))
    if len(columns) < batch.num_columns:
        raise TypeConflict(f"a batch has two columns of one name: {batch.schema.names}")
    _refuse_extra_fields(pa.struct(batch.schema), pa.struct(target))
    arrays = [conform(columns.get(f.name, pa.nulls(batch.num_rows)), f.type) for f in target]
    return pa.RecordBatch.from_arrays(arrays, schema=target)


def _refuse_extra_fields(stored: pa.DataType, target: pa.DataType) -> None:
    """Conforming drops the nested fields that a type lacks, which suits a read but not a write."""
    if stored == target:
        return
    if pa.types.is_struct(stored) and pa.types.is_struct(target):
        wanted = {each.name: each.type for each in target}
        for each in stored:
            if (name := find_name(each.name, wanted)) is None:
                raise TypeConflict(f"the schema has no field {each.name!r}")
            _refuse_extra_fields(each.type, wanted[name])
    elif pa.types.is_map(stored) and pa.types.is_map(target):
        _refuse_extra_fields(stored.key_type, target.key_type)
        _refuse_extra_fields(stored.item_type, target.item_type)
    elif hasattr(stored, "value_field") and pa.types.is_list(target):
        _refuse_extra_fields(stored.value_type, target.value_type)


def _is_arrow(record: object) -> bool:
    return isinstance(record, pa.RecordBatch | pa.Table)
