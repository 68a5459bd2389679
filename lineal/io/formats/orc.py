"""ORC. Arrow tells neither where a stripe lies nor what its statistics are.

So the stripes are taken to be equally long when they are dealt to splits, and none is skipped.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import orc

from lineal.errors import UnsupportedError
from lineal.io.filters import Filter
from lineal.io.formats.base import Columns, WriteBatch, Writer
from lineal.io.formats.columnar import (
    ColumnarReader,
    Projection,
    from_julian,
    map_arrays,
    precedes_reform,
)
from lineal.io.options import Options
from lineal.io.planning import Split
from lineal.types import datatypes as t
from lineal.types.arrow import (
    INSTANT,
    WALL_CLOCK,
    cast_leaf,
    from_arrow,
    from_arrow_schema,
    rebuild,
    to_arrow,
)
from lineal.types.merging import leaves
from lineal.types.zones import instants, local_clocks

# Spark stores some types as integers, and notes the true type under this key.
_TRUE_TYPE = b"spark.sql.catalyst.type"
_AS_INTEGERS = {t.TimestampNTZType(), t.DayTimeIntervalType()}
_CODECS = ("zstd", "snappy", "zlib", "lz4", "none", "uncompressed")
_STRIPE_BYTES = 16 << 20


class OrcReader(ColumnarReader):
    name = "ORC"

    def stored_schema(self, stream: BinaryIO) -> t.StructType:
        return t.StructType.of((each.name, _type_of(each)) for each in orc.ORCFile(stream).schema)

    def read(self, split: Split, wanted: t.StructType, where: Filter) -> Iterator[Columns]:
        with self.opened(split) as stream:
            file = orc.ORCFile(stream)
            projection = Projection(split.file.path, file.schema.names, wanted)
            # Arrow takes a dot in a name for a step into a struct.
            names = None if any("." in name for name in projection.names) else projection.names
            julian = b"org.apache.spark.version" in file.metadata
            middles = [
                (2 * n + 1) * split.file.size // (2 * file.nstripes) for n in range(file.nstripes)
            ]
            stripes = [n for n, middle in enumerate(middles) if split.start <= middle < split.end]
            rows = projection.batch_rows(4 * split.file.size / max(file.nrows, 1))
            for batch in file.iter_batches(batch_size=rows, stripes=stripes, columns=names):
                length, arrays = projection.apply(batch, _load)
                if julian:
                    arrays = [map_arrays(each, pa.date32(), from_julian) for each in arrays]
                yield Columns(length, arrays)


class OrcWriter(Writer):
    max_open_files = 16

    def __init__(self, options: Options) -> None:
        codec = options.choice("compression", *_CODECS, setting="spark.sql.orc.compression.codec")
        self._codec = "uncompressed" if codec == "none" else codec or "zstd"
        self.extension = ".orc" if self._codec == "uncompressed" else f".{self._codec}.orc"

    def check(self, schema: t.StructType) -> None:
        if {t.TimeType(), t.NullType()} & set(leaves(schema)):
            raise UnsupportedError("ORC has no time or void type; cast the column, or use Parquet")

    def encode(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        stored = _stored_schema(from_arrow_schema(batch.schema))
        arrays = [
            rebuild(each, kind, _store, always=True) for each, kind in zip(batch, stored.types)
        ]
        return pa.RecordBatch.from_arrays(arrays, schema=stored)

    @contextmanager
    def open(self, stream: BinaryIO, schema: t.StructType) -> Iterator[WriteBatch]:
        with orc.ORCWriter(stream, compression=self._codec, stripe_size=_STRIPE_BYTES) as writer:
            writer.write(pa.Table.from_batches([], _stored_schema(schema)))
            yield lambda encoded: writer.write(pa.Table.from_batches([encoded]))


def _stored_schema(schema: t.StructType) -> pa.Schema:
    return pa.schema([_stored_field(each.name, each.dataType) for each in schema])


def _type_of(field: pa.Field) -> t.DataType:
    kind = field.type
    if pa.types.is_struct(kind):
        return t.StructType.of((each.name, _type_of(each)) for each in kind)
    if pa.types.is_map(kind):
        return t.MapType(_type_of(kind.key_field), _type_of(kind.item_field))
    if pa.types.is_list(kind):
        return t.ArrayType(_type_of(kind.value_field))
    if pa.types.is_timestamp(kind):
        return t.TimestampType()
    noted = (field.metadata or {}).get(_TRUE_TYPE, b"").decode()
    return next((each for each in _AS_INTEGERS if each.simpleString() == noted), from_arrow(kind))


def _stored_field(name: str, kind: t.DataType, nullable: bool = True) -> pa.Field:
    if kind in _AS_INTEGERS:
        return pa.field(name, pa.int64(), nullable, {_TRUE_TYPE: kind.simpleString()})
    if isinstance(kind, t.StructType):
        stored = pa.struct(_stored_schema(kind))
    elif isinstance(kind, t.MapType):
        key = _stored_field("key", kind.keyType, nullable=False)
        stored = pa.map_(key, _stored_field("value", kind.valueType))
    elif isinstance(kind, t.ArrayType):
        stored = pa.list_(_stored_field("item", kind.elementType))
    else:
        stored = pa.timestamp("ns") if kind == t.TimestampType() else to_arrow(kind)
    return pa.field(name, stored, nullable)


def _load(array: pa.Array, target: pa.DataType) -> pa.Array:
    if array.type == pa.int64() and target == WALL_CLOCK:
        return array.cast(target)
    # ORC's timestamp is what the writer's clock showed, and Spark reads it off its own.
    if target == INSTANT and pa.types.is_timestamp(array.type) and not array.type.tz:
        return instants(cast_leaf(array, WALL_CLOCK))
    return cast_leaf(array, target)


def _store(array: pa.Array, target: pa.DataType) -> pa.Array:
    if array.type == pa.date32() and precedes_reform(array):
        raise UnsupportedError("Spark would misread an ORC date before 1582-10-15; use Parquet")
    if array.type != INSTANT:
        return array.cast(target)
    clocks = local_clocks(array)
    micros = clocks.cast(pa.int64())
    early = micros.filter(pc.less(micros, 0)).to_pylist()
    # Arrow cannot read the first kind back, and writes the second in a way that Spark rejects.
    beyond = max(-min(early, default=0), pc.max(micros).as_py() or 0) * 1000 >= 1 << 63
    if beyond or any(each % 1_000_000 for each in early):
        raise UnsupportedError(
            "an ORC timestamp must be from 1678 to 2261, and before 1970 in whole seconds; "
            "use Parquet, or timestamp_ntz in `schema`"
        )
    return clocks.cast(target)
