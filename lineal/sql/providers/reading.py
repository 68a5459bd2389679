"""A data source as the compiler sees it, and the tasks that read it."""

from __future__ import annotations

import pickle
from abc import abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from lineal.closures import freeze
from lineal.io.paths import absolute
from lineal.rdd.base import BaseRDD
from lineal.rdd.sources import SourceRDD
from lineal.sql import datasource as d
from lineal.sql.batch_rdds import coalesced
from lineal.sql.column import as_type
from lineal.sql.errors import AnalysisException, PySparkRuntimeError
from lineal.sql.kernel.inputs import Split
from lineal.sql.kernel.types import kernel_schema, relabel
from lineal.sql.plans.sources import ColumnStatistics, Request, Source
from lineal.sql.providers.filters import as_filter, filter_text
from lineal.sql.providers.finding import make_provider
from lineal.sql.python.arrow import ArrowForm
from lineal.sql.python.records import Layout, refusals
from lineal.sql.sources.files import FileSource
from lineal.types.datatypes import StructType
from lineal.types.merging import map_struct_leaves
from lineal.types.row import Row

if TYPE_CHECKING:
    from lineal.sql.state import SessionState

_PUSHDOWN = "spark.sql.python.filterPushdown.enabled"
_ROWS_AT_ONCE = 8192


class FilesDataSource(d.TableDataSource):
    """A table that is a list of files. They are scanned as plain ones are, with no `reader`."""

    inDirectory = True

    @abstractmethod
    def files(self) -> FileSource:
        """Those that it had at the last `refresh`."""


class _Prepared(NamedTuple):
    reader: d.DataSourceReader
    pushed: list[d.Filter]
    pruned: bool


class ProvidedSource(Source):
    def __init__(
        self, state: SessionState, name: str, options: Mapping[str, str], schema: StructType | None
    ) -> None:
        self._state, self._declared = state, schema
        self.format, self.options = name, options
        self.provider = make_provider(state, name, options)
        self.name = f"BatchScan {self.provider.name()}"
        self.has_files = isinstance(self.provider, FilesDataSource)
        self.takes_any_predicate = not self.has_files
        if self.has_files and schema is not None:
            raise AnalysisException(f"A {name} table has its own schema, and takes no other")
        self.schema = self._current_schema()
        if isinstance(self.provider, d.TableDataSource):
            type(state).has_live_sources = True
            self.location = location_of(state, self.provider)

    @property
    def files(self) -> FileSource | None:
        return self.provider.files() if isinstance(self.provider, FilesDataSource) else None

    def _current_schema(self) -> StructType:
        found = as_type(self.provider.schema() if self._declared is None else self._declared)
        if not isinstance(found, StructType):
            raise PySparkRuntimeError(
                f"[DATA_SOURCE_TYPE_MISMATCH] A schema is a StructType or DDL text, not {found!r}"
            )
        # Whatever it says, a null that the query is not ready for could change an answer.
        fields = map_struct_leaves(found, lambda leaf: leaf)
        for field, original in zip(fields, found):
            field.metadata = original.metadata
        return fields

    def is_current(self) -> bool:
        """Look at the table again, and tell whether it still has these columns."""
        if not isinstance(self.provider, d.TableDataSource):
            return True
        self.provider.refresh()
        return self._current_schema().simpleString() == self.schema.simpleString()

    def refresh(self, state: SessionState) -> None:
        self._state = state
        if isinstance(self.provider, d.TableDataSource):
            self.provider.spark = state.session
        if not self.is_current():
            raise AnalysisException(
                f"The {self.provider.name()} table has other columns than when this query was "
                "made. Make the DataFrame or the view again"
            )

    def rows(self) -> float | None:
        provider = self.provider
        return provider.estimateRows() if isinstance(provider, d.TableDataSource) else None

    def paths(self) -> list[str]:
        return self.files.paths() if self.files else []

    def is_native(self, request: Request) -> bool:
        return bool(self.files and self.files.is_native(request))

    def statistics(self, column: int) -> ColumnStatistics:
        return self.files.statistics(column) if self.files else ColumnStatistics()

    def describe(self, request: Request) -> dict[str, str]:
        if self.files:
            return self.files.describe(request)
        reader, pushed, pruned = self._prepared(request)
        return reader.describe() | {
            "PushedFilters": f"[{', '.join(map(filter_text, pushed))}]",
            "ReadSchema": (self._chosen(request) if pruned else self.schema).simpleString(),
        }

    def read(self, request: Request, whole: bool) -> Sequence[Split] | BaseRDD:
        if self.files:
            return self.files.read(request, whole)
        reader, _, pruned = self._prepared(request)
        what = f"A partition of {self.provider.name()}"
        frozen = [freeze(each, what, is_data=True) for each in self._partitions(reader)]
        given = self._chosen(request) if pruned else self.schema
        places = range(len(given)) if pruned else request.columns
        reading = _Reading(reader, given, places, request.limit, self._state.settings.zone)
        rdd = SourceRDD([each.data for each in frozen], partial(_read, reading))
        rdd.name = self.name
        return coalesced(rdd, 1) if whole or not frozen else rdd

    def _chosen(self, request: Request) -> StructType:
        return StructType(self.schema[each] for each in request.columns)

    def _prepared(self, request: Request) -> _Prepared:
        reader = self.provider.reader(StructType(self.schema))
        if not isinstance(reader, d.DataSourceReader):
            raise PySparkRuntimeError(
                f"[DATA_SOURCE_TYPE_MISMATCH] `reader` must give a DataSourceReader: {reader!r}"
            )
        offered, left = [], []
        if str(self._state.session.conf.get(_PUSHDOWN, "true")).lower() != "false":
            offered = [as_filter(x, self.schema[x.column]) for x in request.predicates]
            left = list(reader.pushFilters(list(offered)))
        pruned = reader.pruneColumns(self._chosen(request).names)
        if request.limit is not None and not request.predicates:
            reader.pushLimit(request.limit)
        return _Prepared(reader, [each for each in offered if each not in left], pruned)

    def _partitions(self, reader: d.DataSourceReader) -> list[d.InputPartition]:
        try:
            partitions = list(reader.partitions())
        except NotImplementedError:
            if isinstance(self.provider, d.TableDataSource):
                raise
            partitions = []
        for each in (x for x in partitions if not isinstance(x, d.InputPartition)):
            raise PySparkRuntimeError(
                f"[DATA_SOURCE_TYPE_MISMATCH] `partitions` must give InputPartitions: {each!r}"
            )
        if partitions or isinstance(self.provider, d.TableDataSource):
            return partitions
        return [d.InputPartition(None)]  # as in Spark


def location_of(state: SessionState, provider: d.TableDataSource) -> str:
    """What tells the cache that a write is to the table that it has read."""
    if provider.inDirectory and "path" in provider.options:
        return absolute(provider.options["path"], state.tables.stores.default)
    return provider.name().lower()


class _Reading(NamedTuple):
    reader: d.DataSourceReader
    given: StructType
    places: Sequence[int]
    limit: int | None
    zone: str


def _read(reading: _Reading, partition: bytes) -> Iterator[list[pa.RecordBatch]]:
    reader, given, places, limit, zone = reading
    held, rows = kernel_schema(given[each].dataType for each in places), 0
    records = reader.read(pickle.loads(partition))
    if not isinstance(records, Iterable) or isinstance(records, str | bytes):
        raise _wrong_type(records)
    with ExitStack() as stack:
        if isinstance(records, Generator):  # if it is left early, it still closes its connection
            stack.callback(records.close)
        for batch in _batches(iter(records), given, zone):
            yield [relabel(batch.select(list(places)), held)]
            if limit is not None and (rows := rows + batch.num_rows) >= limit:
                return


def _batches(records: Iterator[Any], schema: StructType, zone: str) -> Iterator[pa.RecordBatch]:
    first = list(islice(records, 1))
    records = chain(first, records)
    if first and isinstance(first[0], pa.RecordBatch | pa.Table):
        form = ArrowForm(zone)
        for each in records:
            with refusals():
                batches = form.rows(each, schema, "name" if schema else "some")
            yield from batches
    else:
        layout = Layout(schema, schema, False, False)
        while some := list(islice(records, _ROWS_AT_ONCE)):
            yield from layout.batches(_in_order(some, tuple(schema.names)))


def _in_order(records: list[Any], names: tuple[str, ...]) -> list[Any]:
    """A `Row` with names goes by them."""
    shuffled = set()
    for kind, example in dict(zip(map(type, records), records)).items():
        if not issubclass(kind, tuple | list):
            raise _wrong_type(example)
        if issubclass(kind, Row) and kind.__names__ not in (None, names):
            if sorted(example.__fields__) != sorted(names):
                raise PySparkRuntimeError(
                    f"[DATA_SOURCE_RETURN_SCHEMA_MISMATCH] {example!r} lacks the columns {names}"
                )
            shuffled.add(kind)
    if not shuffled:
        return records
    return [[x[name] for name in names] if type(x) in shuffled else x for x in records]


def _wrong_type(given: Any) -> PySparkRuntimeError:
    return PySparkRuntimeError(
        "[DATA_SOURCE_INVALID_RETURN_TYPE] `read` must give tuples, lists, Rows or Arrow record "
        f"batches, one after another, and not {type(given).__name__}"
    )
