"""Makes one change count: as the version after the one that it was last checked against.

The library is never left to move a commit past another writer's. If one came first, the change is
checked against what that writer did, and is then tried again or refused.
"""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

from lineal.sql.connectors.delta import errors
from lineal.sql.connectors.delta.features import PLAIN, all_fields, check_writable, refuse
from lineal.sql.connectors.delta.log import Snapshot, deltalake, is_table, library_errors
from lineal.sql.connectors.delta.parts import NewFile
from lineal.sql.connectors.libraries import Place
from lineal.sql.errors import AnalysisException
from lineal.types.datatypes import StructType, TimestampNTZType
from lineal.types.merging import leaves

_ATTEMPTS = 200
# What the library leaves as it is when it spells a path for the log.
_UNQUOTED = "/!$&'()+,;=:@"


@dataclass
class Change:
    place: Place
    base: Snapshot | None  # None if there is no table yet
    # The table as it is to be.
    schema: StructType
    keys: list[str]
    properties: dict[str, str]
    # What the history shows.
    operation: str = "WRITE"
    parameters: dict[str, str] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)
    replaces_all: bool = False
    removed: Collection[str] = ()
    matched: Collection[str] = ()
    # Whether any of these files, which another writer added, has rows that the change is about.
    concerns: Callable[[Snapshot, set[str]], bool] | None = None
    may_join: bool = False  # a table that another writer makes meanwhile
    changes_data: bool = True
    application: tuple[str, int] | None = None
    # Set while it cannot be ruled out that the log has the new files.
    in_doubt: bool = False

    @classmethod
    def of(cls, base: Snapshot, operation: str) -> Change:
        return cls(base.place, base, base.schema, base.keys, base.properties, operation)

    @property
    def recreates(self) -> bool:
        base = self.base
        return bool(base and (base.keys, base.properties) != (self.keys, self.properties))

    def check(self) -> None:
        """Refuse what the table forbids, or what the library would record wrongly."""
        base = self.base
        check_writable(self.schema, self.properties, base and base.protocol.writer_features)
        if not base:
            return
        gone = base.spellings if self.replaces_all else self.removed
        if gone and self.changes_data and is_on(base, "delta.appendOnly"):
            raise AnalysisException(
                f"[DELTA_CANNOT_MODIFY_APPEND_ONLY] {self.place.path} only takes new rows"
            )
        for path in gone:
            # A removal that is spelled otherwise than the addition would remove nothing.
            if (spelling := base.spellings[path]) != quote(unquote(spelling), _UNQUOTED):
                refuse(f"Replacing the file {spelling}, whose name the log spells in that way,")
            if path in base.vectors and not self.replaces_all:
                refuse("Replacing some of the files that have deletion vectors")
        protocol = base.protocol
        plain = protocol.min_writer_version <= 2 or set(protocol.writer_features or [""]) <= PLAIN
        if self.recreates and not plain:
            refuse("Changing the partitioning or the properties of a Delta table with features")


def is_on(snapshot: Snapshot, name: str) -> bool:
    return snapshot.properties.get(name, "").lower() == "true"


def commit(change: Change, files: Sequence[NewFile]) -> None:
    change.check()
    first = change.base
    for attempt in range(_ATTEMPTS):
        _catch_up(change)
        if not change.base or change.base is not first:
            _check_still_there(change.place, files)
        base, change.in_doubt = change.base, True
        with library_errors(change.place):
            try:
                if not _prepare_table(change):
                    return _append_to_log(change, files)
            except deltalake(".exceptions").DeltaError:
                if not is_table(change.place):
                    raise
                now = Snapshot(change.place)
                if base and now.version == base.version:
                    raise
                if _has_landed(change, now):
                    return None
                time.sleep(random.uniform(0, 0.005 * min(attempt, 20)))
        change.in_doubt = False
    raise errors.ConcurrentWriteException(
        f"[DELTA_CONCURRENT_WRITE] Other writers came first {_ATTEMPTS} times"
    )


def _check_still_there(place: Place, files: Sequence[NewFile]) -> None:
    """A vacuum takes them for leftovers, and a version that lacks one could not be read."""
    if not all(place.store.map(place.store.stat, [each.path for each in files])):
        raise _conflict(
            errors.ConcurrentWriteException, "CONCURRENT_WRITE", "deleted the new files"
        )


def _has_landed(change: Change, now: Snapshot) -> bool:
    """The library may fail after it has committed: at a checkpoint, or for lack of an answer."""
    wanted = change.base.version + 1 if change.base else 0
    commits = now.log.history(now.version - wanted + 1) if now.version >= wanted else ()
    return any(each.get("writeId") == change.notes["writeId"] for each in commits)


def _catch_up(change: Change) -> None:
    old = change.base
    if old is None and not is_table(change.place):
        return
    now = old.latest() if old else Snapshot(change.place)
    if now is old:
        return
    # Another writer may have added just the columns that this one would.
    schemas = [change.schema, old.schema] if old else [change.schema]
    if old is None:
        wanted = change.properties.items()
        same = now.schema == change.schema and now.keys == change.keys
        if not (change.may_join and same and wanted == now.properties.items()):
            raise _conflict(errors.ProtocolChangedException, "PROTOCOL_CHANGED", "made the table")
    elif now.schema not in schemas or _identity(now) != _identity(old):
        raise _conflict(errors.MetadataChangedException, "METADATA_CHANGED", "altered the table")
    else:
        _check_files(change, old, now)
    if has_been_written(change.application, now):
        kind = errors.ConcurrentTransactionException
        raise _conflict(kind, "CONCURRENT_TRANSACTION", "had the same txnAppId and txnVersion")
    change.base = now
    change.check()  # it may have gained a feature


def has_been_written(application: tuple[str, int] | None, snapshot: Snapshot) -> bool:
    last = snapshot.log.transaction_version(application[0]) if application else None
    return bool(application and last is not None and last >= application[1])


def _identity(snapshot: Snapshot) -> object:
    return snapshot.id, snapshot.keys, snapshot.properties


def _check_files(change: Change, old: Snapshot, now: Snapshot) -> None:
    if not (change.replaces_all or change.concerns):
        return
    added = now.spellings.keys() - old.spellings.keys()
    gone = old.spellings.keys() - now.spellings.keys()
    gone |= {path for path, _ in now.vectors.items() ^ old.vectors.items()} - added
    if gone and (change.replaces_all or not gone.isdisjoint(change.removed)):
        kind = errors.ConcurrentDeleteDeleteException
        raise _conflict(kind, "CONCURRENT_DELETE_DELETE", "replaced some of the same files")
    if not gone.isdisjoint(change.matched):
        reading = errors.ConcurrentDeleteReadException
        raise _conflict(reading, "CONCURRENT_DELETE_READ", "removed rows that were matched")
    if added and (not change.concerns or change.replaces_all or change.concerns(now, added)):
        appending = errors.ConcurrentAppendException
        raise _conflict(appending, "CONCURRENT_APPEND", "added rows that this would have changed")


def _conflict(kind: type[Exception], condition: str, what: str) -> Exception:
    return kind(
        f"[DELTA_{condition}] Another writer {what} meanwhile. Nothing was written: run it again"
    )


def _prepare_table(change: Change) -> bool:
    """Commit what the library cannot put in one version with the rows, if there is any such."""
    base, lake = change.base, deltalake()
    if not base or base.schema == change.schema or change.recreates:
        return False
    once = lake.CommitProperties(max_commit_retries=0)
    has_feature = "timestampNtz" in (base.protocol.writer_features or ())
    if TimestampNTZType() in leaves(change.schema) and not has_feature:
        feature = lake.TableFeatures.TimestampWithoutTimezone
        base.log.alter.add_feature(feature, True, commit_properties=once)
    elif not change.replaces_all:
        known = {path for path, _ in all_fields(base.schema)}
        grown = {path[0] for path, _ in all_fields(change.schema) if path not in known}
        fields = [each for each in _for_library(change.schema).fields if each.name in grown]
        base.log.alter.add_columns(fields, commit_properties=once)
    else:
        return False
    return True


def _append_to_log(change: Change, files: Sequence[NewFile]) -> None:
    lake, base, place = deltalake(".transaction"), change.base, change.place
    data, schema = change.changes_data, _for_library(change.schema)
    actions = [
        lake.AddAction(
            each.path[len(place.path) + 1 :],
            each.size,
            each.partition_values,
            each.modified_ms,
            data,
            each.statistics,
        )
        for each in files
    ]
    notes = change.notes | {"isBlindAppend": not (change.replaces_all or change.concerns)}
    notes |= {"readVersion": base.version} if base else {}
    # The library calls each of these a WRITE.
    notes["operationParameters"] = change.parameters | {"operation": change.operation}
    applications = [lake.Transaction(*change.application)] if change.application else None
    properties = lake.CommitProperties(notes, 0, applications)
    if not base or change.recreates:
        old = base and base.log.metadata()
        lake.create_table_with_add_actions(
            place.uri,
            schema,
            actions,
            "overwrite" if base else "error",
            change.keys,
            name=old and old.name,
            description=old and old.description,
            configuration=change.properties,
            storage_options=place.storage_options,
            commit_properties=properties,
        )
        return
    now = time.time_ns() // 10**6
    actions += [lake.RemoveAction(unquote(base.spellings[x]), data, now) for x in change.removed]
    mode = "overwrite" if change.replaces_all else "append"
    base.log.create_write_transaction(
        actions, mode, schema, change.keys, commit_properties=properties
    )


def _for_library(schema: StructType) -> Any:
    return deltalake().Schema.from_json(schema.json())
