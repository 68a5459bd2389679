"""One version of a table, as its log has it, and the times at which the versions were made."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from lineal.extras import library
from lineal.io.paths import absolute, join
from lineal.io.stores import FileInfo
from lineal.sql.connectors.delta import features
from lineal.sql.connectors.libraries import Place
from lineal.sql.errors import AnalysisException, QueryExecutionException

_COMMIT = re.compile(r"/(\d{20})\.json$")
_URL = re.compile(r"file:/|\w+://|/")


def deltalake(module: str = "") -> Any:
    return library(f"deltalake{module}", "delta")


@contextmanager
def library_errors(place: Place) -> Iterator[None]:
    try:
        yield
    except deltalake(".exceptions").DeltaError as error:
        raise QueryExecutionException(f"The Delta table at {place.path}: {error}") from error


def is_table(place: Place) -> bool:
    return bool(deltalake().DeltaTable.is_deltatable(place.uri, place.storage_options))


def open_log(place: Place, version: int | None = None) -> Any:
    """The library's table."""
    with library_errors(place):
        try:
            return deltalake().DeltaTable(place.uri, version, place.storage_options)
        except deltalake(".exceptions").TableNotFoundError:
            there = place.store.stat(place.path)
            condition = "DELTA_MISSING_DELTA_TABLE" if there else "PATH_NOT_FOUND"
            raise AnalysisException(f"[{condition}] {place.path} is not a Delta table") from None


class Snapshot:
    def __init__(self, place: Place, version: int | None = None) -> None:
        self.place, self.log = place, open_log(place, version)
        self.version: int = self.log.version()
        self._commit = self._commit_file(self.version)
        metadata = self.log.metadata()
        self.keys: list[str] = metadata.partition_columns
        self.properties: dict[str, str] = metadata.configuration
        self.id, self.protocol = metadata.id, self.log.protocol()
        self.schema = features.readable_schema(
            json.loads(self.log.schema().to_json()), self.keys, self.properties, self.protocol
        )

    def latest(self) -> "Snapshot":
        """Itself, unless the table has moved on or has been made anew."""
        same = self._commit and self._commit == self._commit_file(self.version)
        return self if same and not self._commit_file(self.version + 1) else Snapshot(self.place)

    def _commit_file(self, version: int) -> FileInfo | None:
        return self.place.store.stat(join(self.place.path, f"_delta_log/{version:020}.json"))

    @cached_property
    def actions(self) -> pa.Table:
        """A row for each file, with its partition values and its statistics."""
        with library_errors(self.place):
            return pa.table(self.log.get_add_actions()).combine_chunks()

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each file's path, with the text that stands for it in the log. In order of `actions`."""
        return {self.resolved(each): each for each in self.actions["path"].to_pylist()}

    @cached_property
    def vectors(self) -> dict[str, str]:
        """The files that have rows marked as deleted, each with what tells its marks apart."""
        if "deletion_vector" not in self.actions.column_names:
            return {}
        found = zip(self.spellings, self.actions["deletion_vector"].to_pylist())
        return {path: str(vector) for path, vector in found if vector}

    def resolved(self, spelling: str) -> str:
        path = unquote(spelling)
        return absolute(path) if _URL.match(spelling) else join(self.place.path, path)


def commit_times(snapshot: Snapshot) -> dict[int, int]:
    """In milliseconds, for each version up to this one that is still in the log. They only rise."""
    place, times, last = snapshot.place, {}, -1
    files = place.store.children(join(place.path, "_delta_log"))
    found = {int(m[1]): f.modified_ns // 10**6 for f in files if (m := _COMMIT.search(f.path))}
    if snapshot.properties.get("delta.enableInCommitTimestamps") == "true":
        noted = (x for x in snapshot.log.history() if "inCommitTimestamp" in x)
        found |= {each["version"]: each["inCommitTimestamp"] for each in noted}
    for version in sorted(each for each in found if each <= snapshot.version):
        times[version] = last = max(found[version], last + 1)
    return times


def at_version(latest: Snapshot, version: int) -> Snapshot:
    if version not in (known := list(commit_times(latest)) or [latest.version]):
        raise AnalysisException(
            f"[DELTA_VERSION_NOT_FOUND] {latest.place.path} has the versions "
            f"{known[0]} to {known[-1]}, and not {version}"
        )
    return latest if version == latest.version else Snapshot(latest.place, version)


def version_at(latest: Snapshot, millis: int) -> int:
    times = commit_times(latest)
    if not (earlier := [version for version, time in times.items() if time <= millis]):
        raise AnalysisException(
            "[DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION] That is before the first version "
            f"of {latest.place.path}"
        )
    if millis > max(times.values()):
        raise AnalysisException(
            "[DELTA_TIMESTAMP_GREATER_THAN_COMMIT] That is after the last version of "
            f"{latest.place.path}, so what it means could still change. Read it without a time"
        )
    return earlier[-1]
