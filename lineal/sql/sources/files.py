"""Files, through `lineal.io`, with what their footers tell of their rows."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from lineal.io.filters import Condition, Filter
from lineal.io.paths import scheme_of
from lineal.io.scan import Piece, Scannable
from lineal.io.stores import FileInfo
from lineal.sql.kernel.inputs import Split
from lineal.sql.kernel.parquet import FileSplit, Footer, footer_of
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Literal
from lineal.sql.plans.literals import literal_of, literal_text
from lineal.sql.plans.sources import FILE, ColumnStatistics, Predicate, Request, Source
from lineal.types import datatypes as t
from lineal.types.arrow import to_arrow

T = TypeVar("T")

_SAMPLED_FILES = 8
_SAMPLED_GROUPS = 8
# Where no footer counts the rows.
_BYTES_A_VALUE = 8
_FILTER_NAMES = {"=": "EqualTo", "<": "LessThan", "<=": "LessThanOrEqual", ">": "GreaterThan"}
_FILTER_NAMES |= {
    ">=": "GreaterThanOrEqual",
    "in": "In",
    "isnull": "IsNull",
    "isnotnull": "IsNotNull",
}
_FILE = t.StructField("input file name", k.STRING)
_OPERATORS = {"=": "in", "isnull": "is null", "isnotnull": "is not null"}


class FileSource(Source):
    has_files = True

    def __init__(self, file_format: str, table: Scannable) -> None:
        self.name, self.schema = f"FileScan {file_format}", table.schema
        self.table, self._format = table, file_format
        self._fields = [*self.schema, _FILE]  # so that `FILE` is its index
        self._statistics: dict[int, ColumnStatistics] = {}

    @cached_property
    def _sample(self) -> list[tuple[FileInfo, Footer]]:
        """Some of the files, from the first to the last, if the kernel can read them."""
        files = self.table.files if self._format == "parquet" else []
        found = [(file, footer_of(file)) for file in _spread(files, _SAMPLED_FILES)]
        return [(file, footer) for file, footer in found if footer]

    @cached_property
    def _scale(self) -> float:
        sampled = sum(file.size for file, _ in self._sample)
        return sum(file.size for file in self.table.files) / (sampled or 1)

    def paths(self) -> list[str]:
        return [each.path for each in self.table.files]

    def is_native(self, request: Request) -> bool:
        if not self._sample:
            return False
        stored = dict(self._sample[0][1].columns)
        fields = [self._fields[each] for each in request.columns]
        return all(stored.get(each.name, each.dataType) == each.dataType for each in fields)

    def rows(self) -> float:
        if not self._sample:
            return self._scale / (_BYTES_A_VALUE * max(len(self.schema), 1))
        return float(self._scale * sum(footer.metadata.num_rows for _, footer in self._sample))

    def statistics(self, column: int) -> ColumnStatistics:
        if column not in self._statistics:
            self._statistics[column] = self._measure(self._fields[column])
        return self._statistics[column]

    def _measure(self, field: t.StructField) -> ColumnStatistics:
        groups, chunks = [], []
        for _, footer in self._sample:
            paths = [each.path for each in footer.metadata.schema]
            if field.name in paths:
                for number in _spread(range(footer.metadata.num_row_groups), _SAMPLED_GROUPS):
                    groups.append(footer.metadata.row_group(number))
                    chunks.append(groups[-1].column(paths.index(field.name)))
        rows = sum(each.num_rows for each in groups)
        if not rows:
            return ColumnStatistics()
        if field.dataType in (k.STRING, k.BINARY):
            size = sum(each.total_uncompressed_size for each in chunks) / rows
            # A dictionary's codes take the bits that tell its values apart.
            distinct = 2 ** (8 * size) if size < 1.2 else None
            return ColumnStatistics(distinct, bytes=max(size, _BYTES_A_VALUE))
        known = [s for each in chunks if (s := each.statistics) and s.has_min_max]
        if not known or not isinstance(field.dataType, t.NumericType | t.DateType):
            return ColumnStatistics()
        try:
            low, high = min(_number(s.min) for s in known), max(_number(s.max) for s in known)
        except (TypeError, ValueError, OverflowError):
            return ColumnStatistics()
        step = 10.0 ** -getattr(field.dataType, "scale", 0)
        distinct = None if isinstance(field.dataType, k.FLOATING) else (high - low) / step + 1
        return ColumnStatistics(distinct and min(distinct, self.rows()), (low, high))

    def describe(self, request: Request) -> dict[str, str]:
        def shown(predicate: Predicate) -> str:
            field = self._fields[predicate.column]
            values = ",".join(literal_text(Literal(v, field.dataType)) for v in predicate.values)
            values = f"[{values}]" if predicate.operator == "in" else values
            return f"{_FILTER_NAMES[predicate.operator]}({field.name}{',' * bool(values)}{values})"

        keys = self.table.partition_columns
        filters = [
            (self._fields[each.column].name in keys, shown(each)) for each in request.predicates
        ]
        fields = [self._fields[each] for each in request.columns if each != FILE]
        read = t.StructType(each for each in fields if each.name not in keys)
        return {
            "Location": self.table.name,
            "PartitionFilters": f"[{', '.join(text for is_key, text in filters if is_key)}]",
            "PushedFilters": f"[{', '.join(text for is_key, text in filters if not is_key)}]",
            "ReadSchema": read.simpleString(),
        }

    def read(self, request: Request, whole: bool) -> Sequence[Split]:
        names = self.schema.names
        where = Filter([[self._condition(each) for each in request.predicates]])
        scan, partitions = self.table.scan([names[n] for n in request.columns if n != FILE], where)
        if FILE in request.columns:
            scan = scan._replace(output=t.StructType(self._fields[n] for n in request.columns))
            partitions = [[_with_name(piece) for piece in each] for each in partitions]
        if whole:
            pieces = [piece for each in partitions for piece in each]
            partitions = [_uncut(pieces) if self._format == "parquet" else pieces]
        return [FileSplit(scan, each, request.limit) for each in partitions]

    def _condition(self, predicate: Predicate) -> Condition:
        field = self._fields[predicate.column]
        values = (
            pa.array(predicate.values, to_arrow(field.dataType))
            if predicate.values
            else pa.nulls(0)
        )
        return Condition(field.name, _OPERATORS.get(predicate.operator, predicate.operator), values)


def _with_name(piece: Piece) -> Piece:
    """The file's name as one more value that all its rows share."""
    name, others = pa.array([as_uri(piece.split.file.path)]), piece.constants
    if others is None:
        return piece._replace(constants=pa.record_batch([name], [_FILE.name]))
    return piece._replace(constants=others.append_column(_FILE.name, name))


def as_uri(path: str) -> str:
    return path if scheme_of(path) else Path(path).as_uri()


def _uncut(pieces: list[Piece]) -> list[Piece]:
    files = {piece.split.file: piece for piece in pieces}
    return [piece._replace(split=piece.split.widened()) for piece in files.values()]


def _spread(items: Sequence[T], count: int) -> list[T]:
    if len(items) <= count:
        return list(items)
    return [items[n * (len(items) - 1) // (count - 1)] for n in range(count)]


def _number(value: float | Decimal | dt.date) -> float:
    return float(literal_of(value).value if isinstance(value, dt.date) else value)
