"""The databases and tables that a session knows: its program's own, and the warehouse's.

| `spark.sql.catalogImplementation` | What outlasts the program |
|---|---|
| Not set | A managed table, for as long as its directory is there |
| `hive` | Every table and database |
| `in-memory` | Nothing |

Spark without Hive forgets all. A script written for that may make its databases again, drop its
tables `IF EXISTS`, and attach their directories as external tables. So by default none of those
fails on, or deletes the files of, a table that is `inherited`.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from threading import RLock
from typing import TYPE_CHECKING

from lineal.io.paths import absolute, join, scheme_of
from lineal.io.stores import Stores
from lineal.sql.analyzer.scope import backticked
from lineal.sql.errors import (
    AnalysisException,
    IllegalArgumentException,
    SparkRuntimeException,
    UnsupportedOperationException,
)
from lineal.sql.plans.logical import Scan
from lineal.sql.providers.finding import provider_class
from lineal.sql.tables.definition import (
    CATALOG,
    DEFAULT,
    Definition,
    Key,
    Name,
    check_name,
    check_no_secrets,
    database_directory,
)
from lineal.sql.tables.ledger import Ledger
from lineal.sql.tables.source import is_current, table_source

if TYPE_CHECKING:
    from lineal.sql.state import SessionState

_WAREHOUSE, _KIND = "spark.sql.warehouse.dir", "spark.sql.catalogImplementation"


class Metastore:
    """What a session and its `newSession`s hold in memory."""

    def __init__(self) -> None:
        self.databases = {DEFAULT}
        self.tables: dict[Key, Definition] = {}  # that do not last
        # Always the same plan for one definition, by which the cache knows the table.
        self.plans: dict[Key, tuple[str, Scan]] = {}
        self.warehouses: dict[str, str] = {}
        self.locks: dict[Key, RLock] = {}


class Tables:
    """One session's way to the catalog, with its current database."""

    def __init__(self, state: SessionState, store: Metastore) -> None:
        self._state, self.store, self.current = state, store, DEFAULT

    @property
    def stores(self) -> Stores:
        return Stores(self._state.session.conf.getAll.items())

    @property
    def _warehouse(self) -> str:
        named = self._state.session.conf.get(_WAREHOUSE, None) or "spark-warehouse"
        if named not in self.store.warehouses:  # and it stays there if the program moves
            self.store.warehouses[named] = absolute(named, self.stores.default)
        return self.store.warehouses[named]

    @property
    def _hive(self) -> bool:
        return self._state.session.conf.get(_KIND, None) == "hive"

    @property
    def _ledger(self) -> Ledger | None:
        kind, warehouse = self._state.session.conf.get(_KIND, None), self._warehouse
        if kind not in (None, "hive", "in-memory"):
            raise IllegalArgumentException(f"{_KIND} is hive or in-memory, and not {kind!r}")
        if kind == "hive" and scheme_of(warehouse):
            raise UnsupportedOperationException(
                f"A catalog that lasts needs file locks, which are not supported at {warehouse}. "
                f"Make {_WAREHOUSE} a directory, and give tables in a store a LOCATION"
            )
        return (
            None if kind == "in-memory" or scheme_of(warehouse) else Ledger(warehouse, self.stores)
        )

    def _ledger_for(self, table: Definition) -> Ledger | None:
        return self._ledger if table.managed or self._hive else None

    @contextmanager
    def lock(self, key: Key, managed: bool) -> Iterator[None]:
        """Held while a table is made, replaced or dropped, and while rows are published in it."""
        ledger = self._ledger
        if not (ledger and (managed or self._hive or os.path.isdir(ledger.root))):
            ledger = None
        with (
            self.store.locks.setdefault(key, RLock()),
            ledger.lock(key) if ledger else nullcontext(),
        ):
            if ledger:
                ledger.settle(key)
            yield

    # Databases

    def databases(self) -> set[str]:
        return self.store.databases | (ledger.databases() if (ledger := self._ledger) else set())

    def has_database(self, name: str) -> bool:
        return (
            _database_key(name) in self.store.databases or _database_key(name) in self.databases()
        )

    def database(self, name: str | None) -> str:
        if name and not self.has_database(name):
            raise AnalysisException(f"[SCHEMA_NOT_FOUND] There is no database `{name}`")
        return _database_key(name or self.current)

    def directory(self, database: str) -> str:
        return database_directory(self._warehouse, database)

    def create_database(self, name: str, if_missing: bool) -> None:
        check_name(key := _database_key(name))
        if key == "global_temp":
            raise AnalysisException("[RESERVED_DATABASE_NAME] `global_temp` holds global views")
        if self._hive and (ledger := self._ledger):
            new = key not in self.databases() and ledger.add_database(key)
        else:
            new = key not in self.store.databases
            self.store.databases.add(key)
        if not (new or if_missing):
            raise AnalysisException(f"[SCHEMA_ALREADY_EXISTS] There is already a database `{key}`")

    def drop_database(self, name: str, if_exists: bool, cascade: bool) -> None:
        if if_exists and not self.has_database(name):
            return
        if (key := self.database(name)) == DEFAULT:
            raise AnalysisException("[UNSUPPORTED_FEATURE.DROP_DATABASE] `default` always stays")
        tables = self.listed(key)
        if not cascade and not all(if_exists and self.inherited(each) for each in tables):
            raise AnalysisException(f"[SCHEMA_NOT_EMPTY] `{key}` has tables. Use CASCADE")
        spared = [x for x in self._external() if x.name[0] != key]
        for each in tables:
            self.drop(each, if_exists, spared)
        self.store.databases.discard(key)
        if ledger := self._ledger:
            ledger.erase_database(key)
        # Whatever else is there belongs to someone else.
        self.stores.at(directory := self.directory(key)).delete_if_empty(directory)

    # Tables

    def key(self, name: Name) -> Key:
        *qualifiers, table = (each.lower() for each in name)
        return _database_key(".".join(qualifiers) or self.current), table

    def find(self, name: Name) -> Definition | None:
        if (key := self.key(name)) in self.store.tables or not (ledger := self._ledger):
            return self.store.tables.get(key)
        found = ledger.read(key)
        return (
            None
            if found and self.inherited(found) and not os.path.lexists(found.location)
            else found
        )

    def inherited(self, table: Definition) -> bool:
        """Whether Spark would not know it: another program made it, and this has not used it."""
        known = self.store.plans.get(table.name)
        return table.managed and not self._hive and not (known and known[0] == table.id)

    def is_aside(self, key: Key) -> bool:
        return bool((ledger := self._ledger) and ledger.is_aside(key))

    def get(self, name: Name, purpose: str) -> Definition:
        """The table that a name means, unless a view hides it, with the columns that it has now."""
        if not self._state.has_view(name) and (table := self.find(name)):
            provided = provider_class(self._state, table.file_format)
            return table._replace(schema=self.plan(table).source.schema) if provided else table
        self._state.relation(name)
        raise AnalysisException(
            f"[EXPECT_TABLE_NOT_VIEW] {purpose} needs a table, and {backticked(name)} is not one"
        )

    def plan(self, table: Definition) -> Scan:
        known = self.store.plans.get(table.name)
        if not (known and known[0] == table.id and is_current(known[1].source)):
            self._forget_plan(table.name)
            known = self.store.plans[table.name] = (
                table.id,
                Scan.of(table_source(self._state, table)),
            )
        return known[1]

    def listed(self, database: str) -> list[Definition]:
        keys = {key for key in list(self.store.tables) if key[0] == database}
        if ledger := self._ledger:
            keys.update(ledger.keys(database))
        return [table for key in sorted(keys) if (table := self.find(key))]

    def managed_location(self, key: Key) -> str:
        """A place that nothing has yet, since dropping the table will delete all that is there."""
        location = join(self.directory(key[0]), key[1])
        if os.path.islink(location) or (
            self.stores.at(location).stat(location) and not self.is_aside(key)
        ):
            raise location_taken(key, location)
        return location

    def check_recordable(self, table: Definition) -> None:
        if self._ledger_for(table):
            check_no_secrets(table)

    def propose(self, table: Definition, job: str | None) -> None:
        """Its rows are about to be published."""
        if ledger := self._ledger_for(table):
            ledger.propose(table, job)

    def register(self, table: Definition, old: Definition | None) -> None:
        if ledger := self._ledger_for(table):
            ledger.record(table)
            self.store.tables.pop(table.name, None)
        else:
            if old or self.is_aside(table.name):
                self._erase(table.name)
            self.store.tables[table.name] = table
        self.plan(table)
        self.changed(table)

    def drop(
        self, table: Definition, if_exists: bool, spared: list[Definition] | None = None
    ) -> None:
        with self.lock(table.name, table.managed):
            found = self.find(table.name)
            if found and if_exists and self.inherited(found) and (ledger := self._ledger):
                ledger.set_aside(found)
            elif found:
                # Files first: a kill then leaves an empty table, and not files that block its name.
                self.delete_files(found, spared)
                self._erase(found.name)
                self.changed(found)

    def delete_files(self, table: Definition, spared: list[Definition] | None = None) -> None:
        """Those of a managed table that is going, unless another table has its files there."""
        if not table.managed:
            return
        inside = f"{_real(table.location)}/"
        others = self._external() if spared is None else spared
        if not any(f"{_real(each.location)}/".startswith(inside) for each in others):
            self.stores.at(table.location).delete_tree(table.location)

    def _external(self) -> list[Definition]:
        tables = (each for name in self.databases() for each in self.listed(name))
        return [each for each in tables if each.location and not each.managed]

    def changed(self, table: Definition) -> None:
        self._state.recache(table.location or table.file_format)

    def _erase(self, key: Key) -> None:
        self._forget_plan(key)
        if not self.store.tables.pop(key, None) and (ledger := self._ledger):
            ledger.erase(key)

    def _forget_plan(self, key: Key) -> None:
        if known := self.store.plans.pop(key, None):
            self._state.uncache(known[1])


def location_taken(key: Key, location: str) -> SparkRuntimeException:
    return SparkRuntimeException(
        f"[LOCATION_ALREADY_EXISTS] The table {backticked(key)} cannot be made, since {location} "
        "is already there. If an earlier program left it, remove it, or use its files by giving "
        "it as the option `path`"
    )


def _database_key(name: str) -> str:
    return name.lower().removeprefix(f"{CATALOG}.")


def _real(path: str) -> str:
    return path if scheme_of(path) else os.path.realpath(path)
