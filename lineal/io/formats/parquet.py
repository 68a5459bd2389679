"""Parquet. A row group is read by the split that holds its midpoint."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lineal.errors import UnsupportedError
from lineal.io.filters import Bounds, Filter
from lineal.io.formats.base import Columns, WriteBatch, Writer
from lineal.io.formats.columnar import ColumnarReader, Projection, from_julian, map_arrays
from lineal.io.options import Options
from lineal.io.planning import Split
from lineal.types import datatypes as t
from lineal.types.arrow import INSTANT, conform, from_arrow_schema, to_arrow, to_arrow_schema
from lineal.types.merging import TypeConflict, map_struct_leaves

_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_EXTENSIONS = {"snappy": ".snappy", "gzip": ".gz", "zstd": ".zstd", "lz4_raw": ".lz4raw"}
_EXTENSIONS |= {"lz4": ".lz4raw", "brotli": ".br", "none": "", "uncompressed": ""}
_YEAR_1900 = -2_208_988_800_000_000


class ParquetReader(ColumnarReader):
    name = "Parquet"

    def stored_schema(self, stream: BinaryIO) -> t.StructType:
        file = _open(stream)
        # Spark's own note also tells an interval from an integer. It may name types unknown here.
        with suppress(KeyError, TypeError, ValueError):
            noted = t.StructType.fromJson(json.loads(file.metadata.metadata[_SPARK_SCHEMA]))
            if noted.names == file.schema_arrow.names:
                return map_struct_leaves(noted, lambda leaf: leaf)
        # An INT96 is an instant, although Arrow gives it no zone.
        physical = iter([column.physical_type for column in file.schema])
        return map_struct_leaves(
            from_arrow_schema(file.schema_arrow),
            lambda leaf: t.TimestampType() if next(physical) == "INT96" else leaf,
        )

    def read(self, split: Split, wanted: t.StructType, where: Filter) -> Iterator[Columns]:
        with self.opened(split) as stream:
            file = _open(stream)
            projection = Projection(split.file.path, file.schema_arrow.names, wanted)
            julian = counts_julian_days(file.metadata.metadata or {})
            where = Filter() if julian else where
            for index in row_groups(file.metadata, split):
                group = file.metadata.row_group(index)
                if not where.may_pass(partial(_bounds, group, projection, wanted)):
                    continue
                rows = projection.batch_rows(group.total_byte_size / group.num_rows)
                for batch in file.iter_batches(rows, [index], projection.names, use_threads=False):
                    length, arrays = projection.apply(batch)
                    if julian:
                        arrays = [_rebase(split.file.path, array) for array in arrays]
                    yield Columns(length, arrays)


class ParquetWriter(Writer):
    def __init__(self, options: Options) -> None:
        setting = "spark.sql.parquet.compression.codec"
        codec = options.choice("compression", *_EXTENSIONS, setting=setting) or "snappy"
        self.extension = f"{_EXTENSIONS[codec]}.parquet"
        self._codec = {"uncompressed": "none", "lz4_raw": "lz4"}.get(codec, codec)

    @contextmanager
    def open(self, stream: BinaryIO, schema: t.StructType) -> Iterator[WriteBatch]:
        with pq.ParquetWriter(
            stream,
            to_arrow_schema(schema),
            compression=self._codec,
            data_page_version="1.0",
            store_schema=False,
        ) as writer:
            writer.add_key_value_metadata({_SPARK_SCHEMA: schema.json()})
            yield writer.write_batch


def row_groups(metadata: pq.FileMetaData, split: Split) -> list[int]:
    """The row groups that belong to a split, apart from empty ones."""
    chosen = []
    for index in range(metadata.num_row_groups):
        group = metadata.row_group(index)
        if group.num_rows and (
            split.is_whole or split.start <= _midpoint(group, split) < split.end
        ):
            chosen.append(index)
    return chosen


def _midpoint(group: pq.RowGroupMetaData, split: Split) -> int:
    chunks = [group.column(index) for index in range(group.num_columns)]
    start = min(filter(None, (chunks[0].dictionary_page_offset, chunks[0].data_page_offset)))
    middle: int = start + sum(chunk.total_compressed_size for chunk in chunks) // 2
    return min(middle, split.file.size - 1)


def _open(stream: BinaryIO) -> pq.ParquetFile:
    # In nanoseconds, Arrow's default, an INT96 before 1677 or after 2262 would wrap around.
    return pq.ParquetFile(
        stream, coerce_int96_timestamp_unit="us", buffer_size=1 << 20, pre_buffer=False
    )


def _bounds(
    group: pq.RowGroupMetaData, projection: Projection, wanted: t.StructType, name: str
) -> Bounds | None:
    kind, source = to_arrow(wanted[name].dataType), projection.sources[name]
    if source is None:
        return Bounds(None, may_have_nulls=True, may_have_values=False)
    chunks = map(group.column, range(group.num_columns))
    found = [chunk.statistics for chunk in chunks if chunk.path_in_schema == source]
    if len(found) != 1 or (stats := found[0]) is None or pa.types.is_nested(kind):
        return None
    nulls, extremes = stats.null_count if stats.has_null_count else None, None
    with suppress(ValueError, OverflowError, TypeConflict, pa.ArrowException):
        # The statistics of a duration are bare counts, of a unit that they do not name.
        if stats.has_min_max and stats.min <= stats.max and not pa.types.is_duration(kind):
            extremes = conform(pa.array([stats.min, stats.max]), kind)
    return Bounds(extremes, nulls != 0, nulls != group.num_rows)


def counts_julian_days(notes: dict[bytes, bytes]) -> bool:
    old = notes.get(b"org.apache.spark.version", b"").startswith(b"2.")
    return old or any(key.startswith(b"org.apache.spark.legacy") for key in notes)


def _rebase(path: str, array: pa.Array) -> pa.Array:
    def refuse_ancient(moments: pa.Array) -> pa.Array:
        if (pc.min(moments.cast(pa.int64())).as_py() or 0) < _YEAR_1900:
            raise UnsupportedError(
                f"{path} has timestamps before 1900 in Spark's legacy calendar; "
                "rewrite it in Spark with the rebase modes set to CORRECTED"
            )
        return moments

    return map_arrays(map_arrays(array, pa.date32(), from_julian), INSTANT, refuse_ancient)
