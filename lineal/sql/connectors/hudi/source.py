"""`format("hudi")`: its options, the tables that it refuses, and the files of a snapshot."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn

from lineal.io.formats.base import Reader
from lineal.io.formats.parquet import ParquetReader
from lineal.io.options import Options
from lineal.io.paths import join
from lineal.io.stores import FileInfo
from lineal.sql.connectors.hudi.partitions import may_hold, partition_fields
from lineal.sql.connectors.hudi.slices import MergingReader, Slice, library_errors, open_table
from lineal.sql.connectors.libraries import Place, place_of
from lineal.sql.connectors.manifest import Entries, Manifest
from lineal.sql.errors import AnalysisException, UnsupportedOperationException
from lineal.sql.providers.reading import FilesDataSource
from lineal.sql.sources.files import FileSource
from lineal.types.arrow import from_arrow_schema
from lineal.types.datatypes import StructType

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame

# Each of a table's properties that matters, with the values that can be read.
_READABLE = {
    "hoodie.table.base.file.format": ("parquet",),
    "hoodie.table.multiple.base.file.formats.enable": ("false",),
    "hoodie.bootstrap.base.path": (),
}
_MERGEABLE = {
    "hoodie.populate.meta.fields": ("true",),
    "hoodie.record.merge.mode": ("commit_time_ordering", "event_time_ordering"),
    "hoodie.compaction.payload.class": (
        "org.apache.hudi.common.model.defaulthoodierecordpayload",
        "org.apache.hudi.common.model.overwritewithlatestavropayload",
    ),
    "hoodie.table.partial.update.mode": ("none",),
    "hoodie.record.merge.property.hoodie.payload.delete.field": (),
}
_TIMESTAMP_KEYS = "hoodie.keygen.timebased.timestamp.type"


class HudiSource(FilesDataSource):
    @classmethod
    def name(cls) -> str:
        return "hudi"

    @cached_property
    def _place(self) -> Place:
        return place_of("Hudi", self.options, self.spark.conf.getAll)

    def exists(self) -> bool:
        return bool(self._place.store.stat(join(self._place.path, ".hoodie/hoodie.properties")))

    def prepare(self, rows: DataFrame) -> DataFrame:
        _refuse("Writing a Hudi table")

    def refresh(self) -> None:
        for name in "_table", "_schema", "_files":
            vars(self).pop(name, None)

    def schema(self) -> StructType:
        return self._schema

    def partitionColumns(self) -> Sequence[str]:
        return partition_fields(self._table.hudi_options())

    def files(self) -> FileSource:
        return self._files

    def estimateRows(self) -> float:
        return self._files.rows()

    @cached_property
    def _table(self) -> Any:
        options, place = Options(self.options), self._place
        options.ignore("path")
        if (query := options.text("hoodie.datasource.query.type") or "snapshot") != "snapshot":
            _refuse(f"Hudi's {query} query")
        options.finish("Reading a Hudi table")
        if not self.exists():
            raise AnalysisException(f"[PATH_NOT_FOUND] {place.path} is not a Hudi table")
        # Its columns may have been renamed, and the files' are matched by name.
        if place.store.children(join(place.path, ".hoodie/.schema")):
            _refuse("A Hudi table that was changed with hoodie.schema.on.read.enable")
        with library_errors(place):
            table = open_table(place)
        _check(table.hudi_options(), _READABLE, "A Hudi table")
        return table

    @cached_property
    def _schema(self) -> StructType:
        table = self._table
        bare = table.hudi_options().get("hoodie.populate.meta.fields", "").lower() == "false"
        with library_errors(self._place):
            stored = table.get_schema() if bare else table.get_schema_with_meta_fields()
        schema = from_arrow_schema(stored)
        keys = [each for each in self.partitionColumns() if each in schema.names]
        # As in Spark, they come last.
        return StructType([*(x for x in schema if x.name not in keys), *(schema[x] for x in keys)])

    @cached_property
    def _files(self) -> FileSource:
        table, place = self._table, self._place
        with library_errors(place):
            slices = sorted(table.get_file_slices(), key=lambda x: (x.partition_path, x.file_id))
        properties, files, logged = table.hudi_options(), [], {}
        # Then a partition column is text in the table, and a number in the files.
        converts = properties.get(_TIMESTAMP_KEYS, "DATE_STRING") != "DATE_STRING"
        for each in slices:
            base = each.base_file_relative_path() if each.base_file_name else ""
            logs = each.log_files_relative_paths()
            files.append(FileInfo(join(place.path, base or logs[0]), each.total_size_bytes()))
            if logs:
                _check(properties, _MERGEABLE, "Merging the logs of a Hudi table")
            if logs or converts:
                logged[files[-1].path] = Slice(base, logs)
        reader: Reader = ParquetReader(place.stores, Options({}))
        if logged:
            instant = table.get_timeline().get_latest_commit_timestamp()
            reader = MergingReader(reader, place, instant, logged)
        skipping = partial(may_hold, properties, [each.partition_path for each in slices])
        listed = Manifest(
            self.spark, place.path, self._schema, reader, Entries(files, None, skipping)
        )
        return FileSource("hudi" if logged else "parquet", listed)


def _check(properties: Mapping[str, str], allowed: Mapping[str, Sequence[str]], what: str) -> None:
    for name, values in allowed.items():
        if (value := properties.get(name)) and value.lower() not in values:
            _refuse(f"{what} with {name}={value}")


def _refuse(what: str) -> NoReturn:
    raise UnsupportedOperationException(f"{what} is not supported")
