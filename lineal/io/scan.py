"""Files with columns as a `Table`, and a choice of its columns and rows as a `Scan`.

The driver makes a table once, which lists the files and settles the schema. Each scan prunes and
plans on its own, and its tasks give Arrow batches, to RDDs and SQL alike.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import tzinfo
from typing import Any, NamedTuple

import pyarrow as pa

from lineal.io import partitioning
from lineal.io.errors import MalformedInputError
from lineal.io.filters import Filter, resolve_column
from lineal.io.formats.base import Reader, Run
from lineal.io.formats.registry import make_reader
from lineal.io.inputs import Files
from lineal.io.opening import seal
from lineal.io.options import Options
from lineal.io.paths import Paths, absolute, parent_of
from lineal.io.planning import Limits, Plan, Split, plan_scan
from lineal.io.stores import FileInfo
from lineal.types.arrow import find_name, to_arrow_schema
from lineal.types.datatypes import StructType
from lineal.types.ddl import as_schema
from lineal.types.parsing import TextParser

_INFER_PARTITIONS = "spark.sql.sources.partitionColumnTypeInference.enabled"


class Piece(NamedTuple):
    split: Split
    # The values of the partition columns, as a batch of one row.
    constants: pa.RecordBatch | None


class Scan(NamedTuple):
    """What a task needs in order to read its pieces."""

    reader: Reader
    stored: StructType
    where: Filter
    output: StructType

    def batches(self, pieces: Iterable[Piece]) -> Iterator[pa.RecordBatch]:
        schema, names = to_arrow_schema(self.output), self.stored.names
        pushed, needed = self.where.only(names), self.where.columns.union(schema.names) - set(names)
        for split, constants in pieces:
            for length, arrays in self.reader.read(split, self.stored, pushed):
                columns = dict(zip(names, arrays))
                for name in needed:
                    columns[name] = pa.repeat(constants[name][0], length)  # type: ignore[index]
                if schema:
                    batch = pa.RecordBatch.from_arrays(
                        [columns[n] for n in schema.names], schema=schema
                    )
                else:
                    batch = pa.record_batch([pa.nulls(length)], ["rows"]).select([])
                if (mask := self.where.mask(columns)) is not None:
                    batch = batch.filter(mask) if schema else batch.slice(0, mask.true_count)
                if batch.num_rows:
                    yield batch


class Scannable(ABC):
    """Files whose columns are settled, however they were found."""

    name: str
    schema: StructType
    files: list[FileInfo]
    partition_columns: list[str]
    _reader: Reader
    _stored: StructType
    _zone: tzinfo | None = None

    def scan(
        self, columns: Sequence[str] | None = None, where: Any = None
    ) -> tuple[Scan, list[list[Piece]]]:
        """How to read the rows that pass a filter, and the pieces of each partition."""
        output = self.schema
        if columns is not None:
            fields = {each.name: each for each in self.schema}
            names = [columns] if isinstance(columns, str) else columns
            output = StructType(
                fields.get(n) or fields[resolve_column(n, self.schema)] for n in names
            )
        if not isinstance(where, Filter):
            where = Filter.parse(where, self.schema, TextParser(zone=self._zone))
        pieces = self._pieces(where)
        wanted = where.columns.union(output.names) - set(self.partition_columns)
        stored = StructType(each for each in self._stored if each.name in wanted)
        return Scan(self._reader, stored, where, output), pieces

    @abstractmethod
    def _pieces(self, where: Filter) -> list[list[Piece]]: ...


class Table(Scannable):
    """`run` does the passes over the files that inferring a schema or cutting CSV may take."""

    def __init__(
        self,
        file_format: str,
        paths: Paths,
        schema: Any,
        options: Mapping[str, Any],
        conf: Mapping[str, str],
        parallelism: int,
        run: Run,
    ) -> None:
        chosen = Options(options, conf)
        recursive = bool(chosen.flag("recursiveFileLookup"))
        self.input = Files(paths, conf.items(), chosen.text("pathGlobFilter"), recursive)
        self.name = self.input.name
        self._reader, self._run = make_reader(file_format, self.input.stores, chosen), run
        base, self._zone = chosen.text("basePath"), chosen.zone()
        base = base and absolute(base, self.input.stores.default)
        typed = chosen.flag("inferPartitionTypes", _INFER_PARTITIONS)
        chosen.finish(f"reading {file_format}")
        self._limits = Limits.from_conf(conf, parallelism, "spark.sql.files")
        given = None if schema is None else as_schema(schema)

        listed = self.input.partitioned()
        self.files = [each.file for each in listed if each.file.size]
        self._partitions = partitioning.discover(
            [] if recursive else listed, base, given, self._zone, typed is not False
        )
        self._whole = self._plan(self.files)
        self._stored = self._stored_schema(given)
        # As in Spark, a directory's value replaces that of a stored column of the same name.
        types = self._stored.by_name()
        for each in self._partitions.schema:
            each.name = find_name(each.name, self._stored.names) or each.name
            types[each.name] = each.dataType
        self.schema = StructType.of(types.items())
        self.partition_columns = self._partitions.schema.names

    def _pieces(self, where: Filter) -> list[list[Piece]]:
        plan = self.plan(where)
        self._reader.prepare(plan.partitions, self._run)
        constants = self._constants()
        return [
            [Piece(split, constants.get(parent_of(split.file.path))) for split in splits]
            for splits in plan.partitions
        ]

    def plan(self, where: Filter) -> Plan:
        """The splits of the files in the directories that a filter does not rule out."""
        schema, columns, places = self._partitions
        mask = where.only(schema.names).mask(dict(zip(schema.names, columns)))
        if mask is None:
            return self._whole
        kept = mask.to_pylist()
        return self._plan([file for file in self.files if kept[places[parent_of(file.path)]]])

    def _plan(self, files: list[FileInfo]) -> Plan:
        plan = plan_scan(files, self._limits, self._reader.can_cut)
        if not self._reader.may_grow:
            return plan
        return plan._replace(partitions=seal(self.input.stores, plan.partitions))

    def _stored_schema(self, given: StructType | None) -> StructType:
        if given is not None:
            stored = StructType(f for f in given if f.name not in self._partitions.schema.names)
            self._reader.adopt(stored, self._whole.partitions)
            return stored
        if not self.files and self._reader.needs_data:
            raise MalformedInputError(
                f"{self.input.name} has no data to infer a schema from; pass `schema`"
            )
        return self._reader.infer(self._whole.partitions, self._run)

    def _constants(self) -> dict[str, pa.RecordBatch]:
        schema, columns, places = self._partitions
        if not columns:
            return {}
        batch = pa.record_batch(columns, schema.names)
        # A slice would be pickled with all of its parent's values.
        return {directory: batch.take([place]) for directory, place in places.items()}
