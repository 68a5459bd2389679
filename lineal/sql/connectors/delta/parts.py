"""A task's side of a write: Parquet files under new names, which count once the log has them."""

import datetime as dt
import json
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from lineal.io.partitioning import NULL_DIRECTORY
from lineal.io.paths import join
from lineal.io.staging import Part, Staging
from lineal.io.stores import Stores
from lineal.io.writing import Layout
from lineal.sql.connectors.delta.constraints import enforce
from lineal.sql.connectors.delta.errors import DeltaInvariantViolationException
from lineal.sql.connectors.delta.features import refuse
from lineal.sql.connectors.delta.schemas import loosened
from lineal.sql.datasource import WriterCommitMessage
from lineal.types import datatypes as t

_DESCRIBED_COLUMNS = 32
_LONGEST_BOUND = 64
_DATED = t.DateType | t.TimestampType | t.TimestampNTZType
_BOUNDED = t.IntegralType | t.StringType | _DATED
# `Layout` gives the first partition a file even if it has no rows, and a table needs none.
_NOT_FIRST = 1


class NewFile(NamedTuple):
    path: str
    directory: str
    size: int
    modified_ms: int
    partition_values: dict[str, str | None]
    statistics: str


@dataclass
class Written(WriterCommitMessage):
    files: list[NewFile]
    outcomes: Counter[str]


class _InPlace(Staging):
    """Each attempt at a task has names of its own, so none can spoil the files of another."""

    made: list[str]

    def create(
        self, partition: int, extension: str, directory: str = "", sequence: int | None = None
    ) -> tuple[BinaryIO, Part]:
        store, parent = self.stores.at(self.path), join(self.path, directory)
        store.make_dirs(parent)
        path = join(parent, f"part-{uuid.uuid4()}{extension}")
        self.made.append(path)
        return store.create(path), Part(path, partition, directory, extension, sequence)


class PartWriter(NamedTuple):
    stores: Stores
    root: str
    schema: t.StructType
    layout: Layout

    def write(self, batches: Iterable[pa.RecordBatch]) -> Written:
        """After the table's columns, a batch has each row's outcome and then its verdict."""
        outcomes = Counter[str]()

        def checked() -> Iterator[pa.RecordBatch]:
            for batch in batches:
                rows, (outcome, verdicts) = (
                    batch.select(range(len(self.schema))),
                    batch.columns[-2:],
                )
                enforce(rows, verdicts, self.schema)
                for each in outcome.value_counts().to_pylist():
                    outcomes[each["values"]] += each["counts"]
                yield rows

        store, staging = self.stores.at(self.root), _InPlace(self.stores, self.root)
        staging.made = []
        try:
            parts = self.layout.write(loosened(self.schema), staging, _NOT_FIRST, checked())
            return Written(store.map(self._described, parts), outcomes)
        except BaseException:
            store.map(store.delete, staging.made)
            raise

    def _described(self, part: Part) -> NewFile:
        stream, file = self.stores.at(part.staged).open(part.staged)
        with stream:
            statistics = json.dumps(_statistics(pq.read_metadata(stream), self.schema))
        pairs = [map(unquote, each.split("=")) for each in part.directory.split("/") if each]
        values = {key: _for_log(text, self.schema[key]) for key, text in pairs}
        modified = file.modified_ns // 10**6
        return NewFile(part.staged, part.directory, file.size, modified, values, statistics)


def _for_log(text: str, field: t.StructField) -> str | None:
    """A value that readers cannot take would make all of the table unreadable."""
    kind = field.dataType
    if text == NULL_DIRECTORY:
        if not field.nullable:
            raise DeltaInvariantViolationException(
                f"[DELTA_NOT_NULL_CONSTRAINT_VIOLATED] `{field.name}` is NOT NULL, and in a "
                "partition column the empty string is null"
            )
        return None
    if isinstance(kind, _DATED) and text.find("-") != len("9999"):
        refuse(f"The year of the partition value {text}")
    if isinstance(kind, t.TimestampType):  # which with no zone would be in that of each reader
        clock, _, fraction = text.partition(".")
        return f"{clock.replace(' ', 'T')}.{fraction:0<6}Z"
    return text


def _statistics(footer: pq.FileMetaData, schema: t.StructType) -> dict[str, Any]:
    groups = [footer.row_group(n) for n in range(footer.num_row_groups)]
    places = {each.name: n for n, each in enumerate(footer.schema) if each.name == each.path}
    least, most, nulls = {}, {}, {}
    for field in [each for each in schema if each.name in places][:_DESCRIBED_COLUMNS]:
        chunks = [each.column(places[field.name]).statistics for each in groups]
        if all(each and each.has_null_count for each in chunks):
            nulls[field.name] = sum(each.null_count for each in chunks)
            filled = [each for each in chunks if each.num_values]
            if isinstance(field.dataType, _BOUNDED) and (bounds := _bounds(filled)):
                least[field.name], most[field.name] = bounds
    return {
        "numRecords": footer.num_rows,
        "minValues": least,
        "maxValues": most,
        "nullCount": nulls,
    }


def _bounds(chunks: list[pq.Statistics]) -> tuple[Any, Any] | None:
    """Only such as need no rounding inwards. A reader takes missing ones for unknown."""
    if not (chunks and all(each.has_min_max for each in chunks)):
        return None
    try:
        low, high = min(each.min for each in chunks), max(each.max for each in chunks)
        if isinstance(low, dt.datetime):
            ends = low, high + dt.timedelta(microseconds=999)
            low, high = (x.isoformat(timespec="milliseconds").replace("+00:00", "Z") for x in ends)
    except (OverflowError, ValueError):
        return None
    if isinstance(low, dt.date):
        return low.isoformat(), high.isoformat()
    return None if max(len(str(low)), len(str(high))) > _LONGEST_BOUND else (low, high)
