"""A task's side: a base file is plain Parquet, and the library merges one with its logs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import pyarrow as pa

from lineal.extras import library
from lineal.io.filters import Filter
from lineal.io.formats.base import Columns, Partition, Reader, Run
from lineal.io.formats.columnar import Projection
from lineal.io.planning import Split
from lineal.sql.connectors.libraries import Place
from lineal.sql.errors import QueryExecutionException
from lineal.types.arrow import cast_leaf
from lineal.types.datatypes import StructType


class Slice(NamedTuple):
    """Paths below the table's directory. There may be no base file yet."""

    base: str
    logs: list[str]


def hudi() -> Any:
    return library("hudi", "hudi")


@contextmanager
def library_errors(place: Place) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not type(error).__name__.startswith("Hudi"):  # it does not export their classes
            raise
        raise QueryExecutionException(f"The Hudi table at {place.path}: {error}") from error


def open_table(place: Place) -> Any:
    builder = hudi().HudiTableBuilder.from_base_uri(place.uri)
    return builder.with_storage_options(place.storage_options).build()


class MergingReader(Reader):
    """The library reads `slices`, each of which a plan knows by the path of its first file."""

    def __init__(
        self, plain: Reader, place: Place, instant: str, slices: Mapping[str, Slice]
    ) -> None:
        self.stores, self._plain = plain.stores, plain
        self._place, self._instant, self._slices = place, instant, slices

    def can_cut(self, path: str) -> bool:
        return path not in self._slices

    def infer(self, partitions: Sequence[Partition], run: Run) -> StructType:
        return self._plain.infer(partitions, run)

    def read(self, split: Split, wanted: StructType, where: Filter) -> Iterator[Columns]:
        if not (files := self._slices.get(split.file.path)):
            yield from self._plain.read(split, wanted, where)
            return
        options = hudi().HudiReadOptions().with_as_of_timestamp(self._instant)
        with library_errors(self._place):
            # Only a reader that a table has made knows which blocks of a log were committed.
            reader = open_table(self._place).create_file_group_reader_with_options(options)
            for batch in reader.read_file_slice_from_paths_stream(*files, options):
                yield Projection(split.file.path, batch.schema.names, wanted).apply(batch, _cast)


def _cast(array: pa.Array, target: pa.DataType) -> pa.Array:
    as_text = pa.types.is_integer(array.type) and pa.types.is_string(target)
    return array.cast(target) if as_text else cast_leaf(array, target)
