"""A table's history and its details, as the rows that delta-spark gives."""

import datetime as dt
import json
from typing import Any

import pyarrow.compute as pc

from lineal.io.paths import as_url
from lineal.sql.connectors.delta.log import Snapshot, commit_times

HISTORY = (
    "version long, timestamp timestamp, userId string, userName string, operation string, "
    "operationParameters map<string,string>, job map<string,string>, notebook map<string,string>, "
    "clusterId string, readVersion long, isolationLevel string, isBlindAppend boolean, "
    "operationMetrics map<string,string>, userMetadata string, engineInfo string"
)
DETAIL = (
    "format string, id string, name string, description string, location string, "
    "createdAt timestamp, lastModified timestamp, partitionColumns array<string>, numFiles long, "
    "sizeInBytes long, properties map<string,string>, minReaderVersion int, "
    "minWriterVersion int, tableFeatures array<string>"
)


def history(snapshot: Snapshot, limit: int | None) -> list[dict[str, Any]]:
    times, rows = commit_times(snapshot), []
    for commit in snapshot.log.history(limit):
        row: dict[str, Any] = {
            key: _as_texts(x) if isinstance(x, dict) else x for key, x in commit.items()
        }
        if "writeId" in row:
            row["operation"] = row["operationParameters"].pop("operation")
        # The time that `timestampAsOf` goes by.
        rows.append(row | {"timestamp": _moment(times.get(row["version"]))})
    return rows


def detail(snapshot: Snapshot) -> dict[str, Any]:
    metadata, protocol = snapshot.log.metadata(), snapshot.protocol
    return {
        "format": "delta",
        "id": snapshot.id,
        "name": metadata.name,
        "description": metadata.description,
        "location": as_url(snapshot.place.path),
        "createdAt": _moment(metadata.created_time),
        "lastModified": _moment(commit_times(snapshot).get(snapshot.version)),
        "partitionColumns": snapshot.keys,
        "numFiles": snapshot.actions.num_rows,
        "sizeInBytes": pc.sum(snapshot.actions["size_bytes"]).as_py() or 0,
        "properties": snapshot.properties,
        "minReaderVersion": protocol.min_reader_version,
        "minWriterVersion": protocol.min_writer_version,
        "tableFeatures": sorted(protocol.writer_features or ()),
    }


def _as_texts(values: dict[str, Any]) -> dict[str, str]:
    return {key: x if isinstance(x, str) else json.dumps(x) for key, x in values.items()}


def _moment(millis: int | None) -> dt.datetime | None:
    epoch = dt.datetime.fromtimestamp(0, dt.UTC)
    return None if millis is None else epoch + dt.timedelta(milliseconds=millis)
