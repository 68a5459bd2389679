"""What Parquet and ORC share: a schema in each file, and values that need no parsing."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import BinaryIO, ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from lineal.errors import UnsupportedError
from lineal.io.errors import MalformedInputError
from lineal.io.formats.base import Columns, Partition, Reader, Run
from lineal.io.opening import open_split
from lineal.io.options import Options
from lineal.io.planning import Split
from lineal.io.stores import Stores
from lineal.types.arrow import Convert, cast_leaf, find_name, rebuild, to_arrow
from lineal.types.datatypes import StructType
from lineal.types.merging import TypeConflict, merge_structs, widen

_BATCH_BYTES, _BATCH_CELLS = 2 << 20, 1 << 16
_EPOCH = date(1970, 1, 1).toordinal()
_GREGORIAN_REFORM = date(1582, 10, 15).toordinal() - _EPOCH


class ColumnarReader(Reader):
    name: ClassVar[str]

    def __init__(self, stores: Stores, options: Options) -> None:
        super().__init__(stores, options)
        setting = f"spark.sql.{self.name.lower()}.mergeSchema"
        self._merge = options.flag("mergeSchema", setting)

    @abstractmethod
    def stored_schema(self, stream: BinaryIO) -> StructType: ...

    def infer(self, partitions: Sequence[Partition], run: Run) -> StructType:
        if not self._merge:
            return self._schemas([min(map(min, partitions)).widened()])[0][1]
        merged = StructType()
        found = [each for some in run(self._schemas, partitions) for each in some]
        for path, schema in sorted(found, key=lambda each: each[0]):
            try:
                merged = merge_structs(merged, _spelled_as(merged, schema), widen)
            except TypeConflict as conflict:
                raise MalformedInputError(
                    f"cannot merge the schema of {path} with those before it: {conflict}"
                ) from None
        return merged

    @contextmanager
    def opened(self, split: Split) -> Iterator[BinaryIO]:
        """The file, with its name added to whatever Arrow finds wrong in it."""
        with open_split(self.stores, split) as stream:
            try:
                yield stream
            except (pa.ArrowException, OSError) as error:
                if isinstance(error, MemoryError | ConnectionError):
                    raise
                raise MalformedInputError(
                    f"cannot read {split.file.path} as {self.name}: {error}. "
                    "If it does not belong to the input, leave it out with pathGlobFilter"
                ) from error

    def _schemas(self, splits: Partition) -> list[tuple[str, StructType]]:
        """Each distinct schema among these files, with the first file that has it."""
        found: dict[StructType, str] = {}
        for split in sorted(each for each in splits if not each.start):
            with self.opened(split) as stream:
                found.setdefault(self.stored_schema(stream), split.file.path)
        return [(path, schema) for schema, path in found.items()]


class Projection:
    """Takes the wanted columns, in the wanted types, from the batches of one file."""

    def __init__(self, path: str, stored: list[str], wanted: StructType) -> None:
        self._path, self._wanted = path, wanted
        self._types = [to_arrow(each.dataType) for each in wanted]
        present = set(stored)
        # The file's name for each wanted column, if it has that column.
        self.sources = {name: find_name(name, present) for name in wanted.names}
        self.names = [name for name in dict.fromkeys(self.sources.values()) if name is not None]
        if len(present) < len(stored) and any(stored.count(name) > 1 for name in self.names):
            raise MalformedInputError(f"{path} has two columns of one name: {stored}")

    def batch_rows(self, row_bytes: float) -> int:
        by_cells = _BATCH_CELLS // max(len(self._types), 8)
        return max(1, min(by_cells, int(_BATCH_BYTES / max(row_bytes, 1))))

    def apply(self, batch: pa.RecordBatch, leaf: Convert = cast_leaf) -> Columns:
        arrays = []
        for (name, source), kind in zip(self.sources.items(), self._types):
            stored = pa.nulls(batch.num_rows) if source is None else batch.column(source)
            try:
                arrays.append(rebuild(stored, kind, leaf))
            except (TypeConflict, pa.ArrowInvalid, UnsupportedError) as error:
                raise MalformedInputError(
                    f"{self._path}, column {name!r}: {error}. Pass mergeSchema=True, or a `schema` "
                    "that fits every file"
                ) from None
        return Columns(batch.num_rows, arrays)


def map_arrays(
    array: pa.Array, kind: pa.DataType, change: Callable[[pa.Array], pa.Array]
) -> pa.Array:
    """Apply `change`, which keeps the type, to each array of `kind` inside an array."""
    return rebuild(array, array.type, lambda a, _: change(a) if a.type == kind else a, always=True)


def precedes_reform(days: pa.Array) -> bool:
    """Whether any of these dates is older than the Gregorian calendar."""
    return (pc.min(days.cast(pa.int32())).as_py() or 0) < _GREGORIAN_REFORM


def from_julian(days: pa.Array) -> pa.Array:
    """Dates that were counted in the Julian calendar before 1582, as old Java libraries do."""
    if not precedes_reform(days):
        return days
    counts = days.cast(pa.int32())
    rebased = [
        n if n is None or n >= _GREGORIAN_REFORM else _relabel(n) for n in counts.to_pylist()
    ]
    return pa.array(rebased, pa.date32())


def _spelled_as(known: StructType, schema: StructType) -> StructType:
    """A read matches names in any letter case, so `ID` must not become a copy of `id`."""
    own = schema.by_name()
    spellings = {find_name(name, own): name for name in known.names if name not in own}
    taken = set(known.names)
    return StructType.of((n if n in taken else spellings.get(n, n), k) for n, k in own.items())


def _relabel(count: int) -> int:
    # Julian 1 March of year 0 is day -719470. Every fourth year from there ends with a leap day.
    year, quarters = divmod(4 * (count + 719_470) + 3, 1461)
    day_of_year = quarters // 4
    return 365 * year + year // 4 - year // 100 + year // 400 + day_of_year - 719_468
