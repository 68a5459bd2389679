"""Files that a table format lists by name, where a plain table would list a directory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from lineal.io.errors import FileChangedError
from lineal.io.filters import Condition, Filter
from lineal.io.formats.base import Reader
from lineal.io.planning import Limits, plan_scan
from lineal.io.scan import Piece, Scannable
from lineal.io.stores import FileInfo
from lineal.io.visibility import require_shared
from lineal.types.datatypes import StructType

if TYPE_CHECKING:
    from lineal.sql.session import SparkSession


class Entries(NamedTuple):
    files: list[FileInfo]
    # The values of the partition columns that the files do not hold, with a row for each file.
    keys: pa.RecordBatch | None
    # Which files may have rows that meet a condition, or None if that cannot be told.
    may_hold: Callable[[Condition], pa.Array | None]


class Manifest(Scannable):
    def __init__(
        self, spark: SparkSession, name: str, schema: StructType, reader: Reader, entries: Entries
    ) -> None:
        self.name, self.schema, self.files = name, schema, entries.files
        self.partition_columns = [] if entries.keys is None else entries.keys.schema.names
        self._reader, self._stored, self._entries = reader, schema, entries
        self._spark = spark

    def _pieces(self, where: Filter) -> list[list[Piece]]:
        keys, places = self._entries.keys, self._places(where)
        files = self._as_they_are([self.files[each].path for each in places])
        constants = {} if keys is None else {f: keys.take([n]) for f, n in zip(files, places)}
        conf, parallelism = self._spark.conf.getAll, self._spark._state.settings.parallelism
        limits = Limits.from_conf(conf, parallelism, "spark.sql.files")
        plan = plan_scan(files, limits, self._reader.can_cut)
        return [[Piece(x, constants.get(x.file)) for x in splits] for splits in plan.partitions]

    def _places(self, where: Filter) -> list[int]:
        """Those of the files that the filter does not rule out."""
        if not self.files:
            return []
        every = pa.repeat(True, len(self.files))
        masks = (
            reduce(pc.and_, (x for x in map(self._may_hold, each) if x is not None), every)
            for each in where.alternatives
        )
        return list(pc.indices_nonzero(reduce(pc.or_, masks)).to_pylist())

    def _may_hold(self, condition: Condition) -> pa.Array | None:
        if (keys := self._entries.keys) is not None and condition.column in self.partition_columns:
            return condition.mask(keys[condition.column])
        return self._entries.may_hold(condition)

    def _as_they_are(self, paths: Sequence[str]) -> list[FileInfo]:
        """A split holds the time that the store gives its file, which no table format records."""
        stores, files = self._reader.stores, []
        found = stores.at(self.name).map(lambda path: stores.at(path).stat(path), paths)
        for path, file in zip(paths, found):
            if not (file and file.size):
                raise FileChangedError(
                    f"{path} is part of this version of the table, but is missing or empty. "
                    "The files of an old version may have been cleaned away"
                )
            files.append(file)
        require_shared(dict(zip([self.name], paths)))
        return files
