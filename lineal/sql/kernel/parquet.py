"""The one shortcut past `lineal.io`: the kernel reads plain local Parquet itself.

It does so only where that is sure to give what the ordinary reader gives, which reads all else.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from lineal.io import planning
from lineal.io.formats.parquet import ParquetReader, counts_julian_days, row_groups
from lineal.io.opening import check_unchanged
from lineal.io.paths import scheme_of
from lineal.io.scan import Piece, Scan
from lineal.io.stores import FileInfo
from lineal.sql.kernel.codegen import NO_COLUMNS
from lineal.sql.kernel.constants import held_values
from lineal.sql.kernel.expressions import literal_code, quoted
from lineal.sql.kernel.inputs import Split
from lineal.sql.kernel.types import kernel_type
from lineal.sql.plans.types import all_types
from lineal.types import datatypes as t
from lineal.types.arrow import from_arrow

# The kernel takes every path for a pattern.
_PATTERN = re.compile(r"[*?\[\]{}\\]")
_VIRTUAL_COLUMNS = {"file_row_number", "file_index", "filename"}
# It would let a directory `a=9` replace a stored column, and skip row groups that hold a NaN.
_OPTIONS = "hive_partitioning = false, can_have_nan = true"
_MOST_SHAPES = 64


class Footer(NamedTuple):
    metadata: pq.FileMetaData
    # Each column's name, and its type if the kernel reads it as the ordinary reader does.
    columns: tuple[tuple[str, t.DataType | None], ...]


@lru_cache(maxsize=256)
def footer_of(file: FileInfo) -> Footer | None:
    """`None` if the kernel must not read this file."""
    if scheme_of(file.path) or _PATTERN.search(file.path):
        return None
    try:
        metadata = pq.read_metadata(file.path)
        schema = metadata.schema.to_arrow_schema()
    except (OSError, pa.ArrowException):
        return None  # the ordinary reader says what is wrong
    names = [name.lower() for name in schema.names]
    clashes = len(set(names)) < len(names) or not _VIRTUAL_COLUMNS.isdisjoint(names)
    if clashes or counts_julian_days(metadata.metadata or {}):
        return None
    int96 = {each.path for each in metadata.schema if each.physical_type == "INT96"}
    kinds = [t.TimestampType() if f.name in int96 else _plain_type(f.type) for f in schema]
    return Footer(metadata, tuple(zip(schema.names, kinds)))


def _plain_type(stored: pa.DataType) -> t.DataType | None:
    if re.search(
        r"\[ns|time\d|duration|extension|null|halffloat|fixed_size|decimal256", str(stored)
    ):
        return None
    kind = from_arrow(stored)
    return None if any(isinstance(each, t.StructType) for each in all_types(kind)) else kind


class FileSplit(Split):
    def __init__(self, scan: Scan, pieces: Sequence[Piece], limit: int | None) -> None:
        self._scan, self._pieces, self._limit = scan, pieces, limit
        self.prefers_kernel = isinstance(scan.reader, ParquetReader)

    def batches(self) -> Iterable[pa.RecordBatch]:
        rows = 0
        for batch in self._scan.batches(self._pieces):
            yield batch
            rows += batch.num_rows
            if self._limit is not None and rows >= self._limit:
                return

    @contextmanager
    def query(self) -> Iterator[str | None]:
        if not self.prefers_kernel:
            yield None
            return
        self._check_unchanged()
        text = self._text()
        try:
            yield text
        finally:
            if text:
                self._check_unchanged()

    def verify(self) -> None:
        if self.prefers_kernel:
            deque(self.batches(), maxlen=0)  # the ordinary reader names the file and the fault

    def _check_unchanged(self) -> None:
        for file in {
            piece.split.file for piece in self._pieces if not scheme_of(piece.split.file.path)
        }:
            check_unchanged(self._scan.reader.stores, file)

    def _text(self) -> str | None:
        shapes = []
        for piece in self._pieces:
            footer = footer_of(piece.split.file)
            if footer is None or not self._scan.stored.by_name().items() <= set(footer.columns):
                return None
            shapes.append((footer.columns, _rows(footer.metadata, piece.split)))
        runs = [
            self._select([piece for _, piece in run], [name for name, _ in columns], rows)
            for (columns, rows), run in groupby(zip(shapes, self._pieces), lambda each: each[0])
        ]
        return "\nUNION ALL ".join(runs) if 0 < len(runs) <= _MOST_SHAPES else None

    def _select(self, pieces: list[Piece], names: list[str], rows: range | None) -> str:
        items = []
        for field in self._scan.output:
            if field.name in self._scan.stored.names:
                value = f"p{names.index(field.name)}"
                if isinstance(field.dataType, t.TimestampType):
                    value = f"make_timestamp(epoch_us({value}))"  # a cast would use a calendar
            else:
                held = [held_values(piece.constants[field.name])[0] for piece in pieces]  # type: ignore[index]
                values = ", ".join([literal_code(each, field.dataType) for each in held])
                value = f"[{values}][CAST(file_index AS BIGINT) + 1]"
            items.append(f"CAST({value} AS {kernel_type(field.dataType)})")
        paths = ", ".join([quoted(piece.split.file.path) for piece in pieces])
        aliases = ", ".join([f"p{n}" for n in range(len(names))])
        text = f"SELECT {', '.join(items) or NO_COLUMNS} "
        text += f"FROM read_parquet([{paths}], {_OPTIONS}) AS stored({aliases})"
        if rows is not None:
            text += f" WHERE file_row_number >= {rows.start} AND file_row_number < {rows.stop}"
        return text


def _rows(metadata: pq.FileMetaData, split: planning.Split) -> range | None:
    """The rows of the row groups that belong to a split, unless those are all."""
    if split.is_whole:
        return None
    sizes = [metadata.row_group(n).num_rows for n in range(metadata.num_row_groups)]
    starts, groups = list(accumulate(sizes, initial=0)), row_groups(metadata, split)
    return range(starts[groups[0]], starts[groups[-1] + 1]) if groups else range(0)
