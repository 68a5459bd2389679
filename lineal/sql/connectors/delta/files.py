"""A snapshot's files as a source of rows."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from lineal.io.filters import Filter
from lineal.io.formats.base import Columns, Partition, Reader, Run
from lineal.io.formats.parquet import ParquetReader
from lineal.io.options import Options
from lineal.io.planning import Split
from lineal.io.stores import FileInfo
from lineal.sql.connectors.delta import features
from lineal.sql.connectors.delta.log import Snapshot, library_errors
from lineal.sql.connectors.delta.schemas import loosened, renamed
from lineal.sql.connectors.delta.skipping import may_hold
from lineal.sql.connectors.manifest import Entries, Manifest
from lineal.sql.kernel.types import relabel
from lineal.sql.sources.files import FileSource
from lineal.types.arrow import conform, to_arrow, to_arrow_schema
from lineal.types.datatypes import StructField, StructType

if TYPE_CHECKING:
    from lineal.sql.session import SparkSession


def file_source(
    spark: SparkSession, snapshot: Snapshot, only: Collection[str] | None = None
) -> FileSource:
    actions, paths = snapshot.actions, list(snapshot.spellings)
    if only is not None:
        places = [n for n, path in enumerate(paths) if path in only]
        actions, paths = actions.take(pa.array(places, pa.int64())), [paths[n] for n in places]
    sizes, times = actions["size_bytes"].to_pylist(), actions["modification_time"].to_pylist()
    files = [FileInfo(path, size, time * 10**6) for path, size, time in zip(paths, sizes, times)]
    schema = stored = loosened(snapshot.schema)
    if snapshot.properties.get(features.MAPPING) == "name":
        stored = renamed(snapshot.schema, lambda x: x.metadata["delta.columnMapping.physicalName"])
    reader: Reader = ParquetReader(snapshot.place.stores, Options({}))
    if not (plain := stored is schema and not snapshot.vectors):
        reader = _Translating(reader, dict(zip(schema.names, stored)), _live_rows(snapshot))
    skipping = partial(may_hold, actions, dict(zip(schema.names, stored.names)))
    entries = Entries(files, partition_values(snapshot, actions), skipping)
    listed = Manifest(spark, snapshot.place.path, schema, reader, entries)
    return FileSource("parquet" if plain else "delta", listed)


def partition_values(snapshot: Snapshot, actions: pa.Table) -> pa.RecordBatch | None:
    if not snapshot.keys:
        return None
    kinds = [to_arrow(snapshot.schema[each].dataType) for each in snapshot.keys]
    if not actions.num_rows:
        return pa.record_batch([pa.array([], each) for each in kinds], snapshot.keys)
    struct = actions["partition"].combine_chunks()
    values = dict(zip(struct.type.names, struct.flatten()))
    return pa.record_batch(list(map(conform, map(values.get, snapshot.keys), kinds)), snapshot.keys)


def _live_rows(snapshot: Snapshot) -> dict[str, pa.Array]:
    """For each file that has a deletion vector, which of its rows still count."""
    if not snapshot.vectors:
        return {}
    with library_errors(snapshot.place):
        found = pa.table(snapshot.log.deletion_vectors())
    by_name = {
        snapshot.resolved(path).rpartition("://")[2]: pa.concat_arrays([mask.values])
        for path, mask in zip(found["filepath"].to_pylist(), found["selection_vector"])
    }
    return {path: by_name[path.rpartition("://")[2]] for path in snapshot.vectors}


class _Translating(Reader):
    """Reads files whose columns have other names than the table's, or that have deleted rows."""

    def __init__(
        self, inner: Reader, fields: Mapping[str, StructField], live: Mapping[str, pa.Array]
    ) -> None:
        self.stores, self._inner, self._fields, self._live = inner.stores, inner, fields, live

    def can_cut(self, path: str) -> bool:
        return path not in self._live

    def infer(self, partitions: Sequence[Partition], run: Run) -> StructType:
        return self._inner.infer(partitions, run)

    def read(self, split: Split, wanted: StructType, where: Filter) -> Iterator[Columns]:
        stored = StructType(self._fields[name] for name in wanted.names)
        live, schema, start = self._live.get(split.file.path), to_arrow_schema(wanted), 0
        # With no filter, since a row is known by its place in the whole file.
        for length, arrays in self._inner.read(split, stored, Filter()):
            if arrays:
                arrays = relabel(pa.record_batch(arrays, wanted.names), schema).columns
            if live is not None:
                kept = live.slice(start, length)
                kept = pa.concat_arrays([kept, pa.repeat(True, length - len(kept))])
                start, length = start + length, kept.true_count
                arrays = [each.filter(kept) for each in arrays]
            yield Columns(length, arrays)
