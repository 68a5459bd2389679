"""Writes the Arrow batches of one task as part files, for RDDs and SQL alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lineal.io import partitioning
from lineal.io.filters import resolve_column
from lineal.io.formats.base import WriteBatch
from lineal.io.formats.registry import make_writer
from lineal.io.options import Options
from lineal.io.staging import Part, Staging
from lineal.types import datatypes as t

# Rows are gathered up to this size, which makes a row group and keeps directories' files few.
_BUFFER_BYTES = 16 << 20


class Layout:
    """How a write arranges rows in files: its format, its options and its partition columns."""

    def __init__(
        self,
        file_format: str,
        partition_by: str | Sequence[str] | None,
        options: Mapping[str, Any],
        conf: Mapping[str, str],
    ) -> None:
        chosen = Options(options, conf)
        self.writer, self.zone = make_writer(file_format, chosen), chosen.zone()
        self._by = [partition_by] if isinstance(partition_by, str) else list(partition_by or ())
        self.max_rows = chosen.count("maxRecordsPerFile", "spark.sql.files.maxRecordsPerFile")
        setting = "spark.sql.sources.partitionOverwriteMode"
        overwrite = chosen.choice("partitionOverwriteMode", "static", "dynamic", setting=setting)
        self.dynamic = overwrite == "dynamic" and bool(self._by)
        chosen.finish(f"writing {file_format}")

    def divide(self, schema: t.StructType) -> tuple[list[str], t.StructType]:
        """The columns that become directories, and those that go into the files."""
        keys = [resolve_column(name, schema) for name in self._by]
        stored = t.StructType(each for each in schema if each.name not in keys)
        if len(set(keys)) < len(keys):
            raise ValueError(f"partitionBy names a column twice: {self._by}")
        if not stored:
            raise ValueError("no column is left to write into the files")
        for key in keys:
            if isinstance(schema[key].dataType, t.ArrayType | t.MapType | t.StructType):
                raise ValueError(f"cannot partition by {schema[key].simpleString()}")
        self.writer.check(stored)
        return keys, stored

    def write(
        self,
        schema: t.StructType,
        staging: Staging,
        partition: int,
        batches: Iterable[pa.RecordBatch],
    ) -> list[Part]:
        """Stage a partition. As in Spark, an empty one has no file, unless it is the first."""
        keys, stored = self.divide(schema)
        names = stored.names

        def encode(batch: pa.RecordBatch) -> pa.RecordBatch:
            encoded = self.writer.encode(batch.select(names))
            if not keys:
                return encoded
            return encoded.add_column(0, "", partitioning.directories(batch, keys, self.zone))

        with _Files(self, stored, staging, partition) as files:
            encoded = map(encode, batches)
            for batch in _gather(encoded) if keys or self.writer.wants_large_batches else encoded:
                if not keys:
                    files.add("", batch)
                    continue
                data = batch.remove_column(0)
                for directory, rows in _groups(batch.column(0)):
                    files.add(directory, data.take(rows))
            if not files.parts and not keys and partition == 0:
                files.open("")
        return files.parts


class _File(ExitStack):
    write: WriteBatch
    rows = 0


class _Files(ExitStack):
    """The open file of each directory. Past a limit, the newest makes way for the next."""

    def __init__(
        self, layout: Layout, schema: t.StructType, staging: Staging, partition: int
    ) -> None:
        super().__init__()
        self._layout, self._schema = layout, schema
        self._staging, self._partition = staging, partition
        self._open: dict[str, _File] = {}
        self._counts: dict[str, int] = {}
        self.parts: list[Part] = []

    def __exit__(self, *exception: Any) -> Any:
        # Only now, since this stack would keep each closed file and its buffers alive.
        for file in self._open.values():
            self.push(file)
        return super().__exit__(*exception)

    def add(self, directory: str, batch: pa.RecordBatch) -> None:
        limit = self._layout.max_rows
        while batch.num_rows:
            file = self._open.get(directory) or self.open(directory)
            some = batch.slice(0, limit - file.rows) if limit else batch
            file.write(some)
            file.rows, batch = file.rows + some.num_rows, batch.slice(some.num_rows)
            if file.rows == limit:
                self._open.pop(directory).close()

    def open(self, directory: str) -> _File:
        if len(self._open) == self._layout.writer.max_open_files:
            self._open.popitem()[1].close()
        writer, sequence = self._layout.writer, self._counts.get(directory, 0)
        stream, part = self._staging.create(self._partition, writer.extension, directory, sequence)
        file = self._open[directory] = _File()
        file.write = file.enter_context(writer.open(file.enter_context(stream), self._schema))
        self._counts[directory] = sequence + 1
        self.parts.append(part)
        return file


def _gather(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.nbytes
        if size >= _BUFFER_BYTES:
            whole, held, size = pa.concat_batches(held), [], 0
            yield whole
    if held:
        yield held[0] if len(held) == 1 else pa.concat_batches(held)


def _groups(directories: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    """Each directory with the places of its rows, in their order."""
    encoded = directories.dictionary_encode()
    order, start = pc.sort_indices(encoded.indices), 0
    # Codes and counts both follow the order in which values first appear.
    counts = encoded.indices.value_counts().field("counts")
    for directory, count in zip(encoded.dictionary.to_pylist(), counts.to_pylist()):
        yield directory, order.slice(start, count)
        start += count
